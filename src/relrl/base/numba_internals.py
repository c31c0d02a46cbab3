"""All that rests on more than numba's decorators: its cache, calls by address, and the typing of bundles.

Nothing else imports llvmlite or `numba.core`. Raise the bound on numba's version once the tests pass with the new one.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import caching, event
from numba.core.runtime import rtsys
from numba.core.typing.templates import AttributeTemplate

from relrl.base.errors import warn_once

_NUMBER_FORMATS = {types.int64: "q", types.float64: "d"}
_WORD = ir.IntType(64)


def jit(function: Callable[..., Any], **options: bool | str) -> Any:
    """`numba.njit` without reference counting, and with a cache that may fail."""
    compiled = numba.njit(function, **{"_nrt": False, "no_cfunc_wrapper": True} | options)
    with suppress(RuntimeError):  # No cache folder is writable.
        compiled._cache = _Cache(function)
    # numba would compile a callee, and all below it, once more for each constant that it is called with.
    if template := getattr(compiled, "get_call_template", None):
        compiled.get_call_template = lambda given, named: template(tuple(map(types.unliteral, given)), named)
    return compiled


def watch_compilation(on_start: Callable[[str], None], on_end: Callable[[str], None]) -> None:
    """Each is called with the module of the function that is compiled."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, compilation: Any) -> None:
            on_start(compilation.data["dispatcher"].py_func.__module__)

        def on_end(self, compilation: Any) -> None:
            on_end(compilation.data["dispatcher"].py_func.__module__)

    event.register("numba:compile", Listener())


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """The cache only saves time, so a damaged or unwritable one costs no more than a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all that it can compile, which takes a quarter of a short command's time."""
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # A damaged pickle may raise anything.
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:  # It reads the index first.
            self._forget()  # The index is written before the code, and may now name another signature's.
            cause = getattr(error, "strerror", "a damaged cache")
            warn_once(f"Kernels cannot be kept ({cause}), and will be compiled again.")

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


def address_of(function: Any, bundle: object, rows: object) -> int:
    """For a `@callback` that takes a bundle and an array like these, and returns nothing."""
    function.compile(signature := (type_of(bundle), type_of(rows)))
    return int(types.CompileResultWAP(function.overloads[signature]).__wrapper_address__())


@extending.intrinsic  # type: ignore[untyped-decorator]
def call_at(typing: Any, address: Any, bundle: Any, rows: Any) -> Any:
    """In a kernel, `call_at(address, bundle, rows)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(context.get_value_type(types.none), [each.type for each in arguments[1:]])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.none(address, bundle, rows), generate


class BundleType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, members: tuple[tuple[str, Any], ...]) -> None:
        self.members = members
        self.places: dict[str, tuple[int, Any]] = {}
        self.formats = {member: _NUMBER_FORMATS.get(kind, "") for member, kind in members}
        self.words = 0
        for member, kind in members:
            self.places[member] = self.words, kind
            self.words += 1 + getattr(kind, "ndim", 0)
        super().__init__(name)

    @property
    def key(self) -> object:
        return self.name, self.members

    def __hash__(self) -> int:
        """That of the key would walk all the bundles within, whenever one is made."""
        return hash(self.name)


bundle_type = cache(BundleType)


def type_of(value: object) -> Any:
    if hasattr(value, "_numba_type_"):
        return value._numba_type_
    if isinstance(value, np.ndarray) and value.flags.c_contiguous:
        return _array_type(value.dtype, value.ndim)
    return {int: types.int64, float: types.float64}[type(value)]


@cache
def _array_type(dtype: np.dtype[Any], dimensions: int) -> Any:
    return types.Array(numba.from_dtype(dtype), dimensions, "C")


extending.register_model(BundleType)(extending.models.OpaqueModel)


@extending.infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = BundleType

    def generic_resolve(self, bundle: BundleType, name: str) -> Any:
        return bundle.places[name][1] if name in bundle.places else None


@extending.unbox(BundleType)  # type: ignore[untyped-decorator]
def _unbox(kind: BundleType, bundle: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(bundle, "_address")
    pointer = call.pyapi.long_as_voidptr(address)
    call.pyapi.decref(address)
    return extending.NativeValue(pointer)


def _pointer(builder: Any, bundle: Any, place: int, to: Any) -> Any:
    word = builder.gep(builder.bitcast(bundle, _WORD.as_pointer()), [_WORD(place)])
    return builder.bitcast(word, to.as_pointer())


@extending.lower_getattr_generic(BundleType)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, kind: BundleType, bundle: Any, name: str) -> Any:
    place, member = kind.places[name]
    if member in _NUMBER_FORMATS:
        return builder.load(_pointer(builder, bundle, place, context.get_value_type(member)))

    def constant(offset: int, of: Any) -> Any:
        """No kernel can change these words, so the optimiser may take their loads out of loops."""
        load = builder.load(_pointer(builder, bundle, place + offset, of))
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
        return load

    if isinstance(member, BundleType):
        return constant(0, context.get_value_type(member))
    element = context.get_data_type(member.dtype)
    shape = [constant(1 + axis, _WORD) for axis in range(member.ndim)]
    strides = [_WORD(context.get_abi_sizeof(element))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(member)(context, builder)
    data = constant(0, element.as_pointer())
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


@extending.lower_setattr_generic(BundleType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    place, member = signature.args[0].places[name]
    if member not in _NUMBER_FORMATS:
        raise TypeError(f"a kernel cannot replace the field {name}")
    value = context.cast(builder, arguments[1], signature.args[1], member)
    builder.store(value, _pointer(builder, arguments[0], place, value.type))
