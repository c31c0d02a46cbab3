"""Bundles: arrays, numbers and other bundles that reach a kernel as one pointer.

numba passes a named tuple as all the words of all its arrays, which makes a large one slow to compile and to pass.
A bundle keeps those words in a table, and a kernel reads only the fields that it uses. A kernel may also assign to a
bundle's numbers, and Python may replace one of its arrays with a longer one.
"""

import struct
from dataclasses import fields
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate

from relrl.base.arrays import Ints

_WORD = ir.IntType(64)
_FORMATS = {types.int64: "q", types.float64: "d"}


class Bundle:
    """Subclass it as a dataclass. Each field keeps the kind of its first value, and arrays are C-contiguous."""

    _numba_type_: "_BundleType"
    _words: Ints
    _address: int

    def __post_init__(self) -> None:
        values = {field.name: vars(self).pop(field.name) for field in fields(self)}  # type: ignore[arg-type]
        kind = _bundle_type(type(self).__name__, tuple((name, _type_of(value)) for name, value in values.items()))
        words = np.zeros(kind.words, np.int64)
        vars(self).update(_numba_type_=kind, _words=words, _address=words.ctypes.data)
        for name, value in values.items():
            setattr(self, name, value)
            if kind.places[name][1] in _FORMATS:
                setattr(type(self), name, _number(name))

    def __setattr__(self, name: str, value: Any) -> None:
        if "_words" in vars(self):
            place, kind = self._numba_type_.places[name]
            if kind in _FORMATS:
                struct.pack_into(_FORMATS[kind], self._words.data, 8 * place, value)
                return
            if _type_of(value) != kind:
                raise TypeError(f"the field {name} must stay of type {kind}")
            words = [value._address] if isinstance(value, Bundle) else [value.ctypes.data, *value.shape]
            self._words[place : place + len(words)] = words
        vars(self)[name] = value

    def arrays(self) -> dict[int, int]:
        """The size in bytes of each array that it holds, however deep, by the array's identity."""
        sizes = {id(value): value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray)}
        for value in vars(self).values():
            sizes |= value.arrays() if isinstance(value, Bundle) else {}
        return sizes

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self._numba_type_.places)


@cache
def _number(name: str) -> property:
    """Numbers live in the table alone."""

    def read(bundle: Bundle) -> Any:
        place, kind = bundle._numba_type_.places[name]
        return struct.unpack_from(_FORMATS[kind], bundle._words.data, 8 * place)[0]

    return property(read)


class _BundleType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, members: tuple[tuple[str, Any], ...]) -> None:
        self.members = members
        self.places: dict[str, tuple[int, Any]] = {}
        self.words = 0
        for member, kind in members:
            self.places[member] = self.words, kind
            self.words += 1 + getattr(kind, "ndim", 0)
        super().__init__(name)

    @property
    def key(self) -> object:
        return self.name, self.members


_bundle_type = cache(_BundleType)


def _type_of(value: object) -> Any:
    if isinstance(value, Bundle):
        return value._numba_type_
    if isinstance(value, np.ndarray) and value.flags.c_contiguous:
        return _array_type(value.dtype, value.ndim)
    return {int: types.int64, float: types.float64}[type(value)]


@cache
def _array_type(dtype: np.dtype[Any], dimensions: int) -> Any:
    return types.Array(numba.from_dtype(dtype), dimensions, "C")


extending.register_model(_BundleType)(extending.models.OpaqueModel)


@extending.infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _BundleType

    def generic_resolve(self, bundle: _BundleType, name: str) -> Any:
        return bundle.places[name][1] if name in bundle.places else None


@extending.unbox(_BundleType)  # type: ignore[untyped-decorator]
def _unbox(kind: _BundleType, bundle: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(bundle, "_address")
    pointer = call.pyapi.long_as_voidptr(address)
    call.pyapi.decref(address)
    return extending.NativeValue(pointer)


def _pointer(builder: Any, bundle: Any, place: int, to: Any) -> Any:
    word = builder.gep(builder.bitcast(bundle, _WORD.as_pointer()), [_WORD(place)])
    return builder.bitcast(word, to.as_pointer())


@extending.lower_getattr_generic(_BundleType)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, kind: _BundleType, bundle: Any, name: str) -> Any:
    place, member = kind.places[name]
    if member in _FORMATS:
        return builder.load(_pointer(builder, bundle, place, context.get_value_type(member)))

    def constant(offset: int, of: Any) -> Any:
        """No kernel can change these words, so the optimiser may take their loads out of loops."""
        load = builder.load(_pointer(builder, bundle, place + offset, of))
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
        return load

    if isinstance(member, _BundleType):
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


@extending.lower_setattr_generic(_BundleType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    place, member = signature.args[0].places[name]
    if member not in _FORMATS:
        raise TypeError(f"a kernel cannot replace the field {name}")
    value = context.cast(builder, arguments[1], signature.args[1], member)
    builder.store(value, _pointer(builder, arguments[0], place, value.type))
