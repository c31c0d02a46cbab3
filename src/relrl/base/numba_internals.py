"""All that rests on more than numba's decorators: separate compilation, calls by address, and the typing of bundles.

numba would optimise and emit each function with a copy of all that it calls, and wrap each for Python. Here numba only
translates a function to LLVM's text. A routine is then built once, with the kernels that it inlines, and is called by
name. Only what Python calls gets a wrapper.

Nothing else imports `numba.core`. Raise the bound on numba's version once the tests pass with the new one.
"""

import hashlib
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache, reduce
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir
from numba import _dynfunc, extending, types
from numba.core import (
    analysis,
    base,
    cgutils,
    compiler,
    funcdesc,
    lowering,
    targetconfig,
    typed_passes,
    typing,
    untyped_passes,
)
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys
from numba.core.typing.templates import AttributeTemplate

from relrl.base import kernel_cache, machine_code
from relrl.base.cores import cores

_NUMBER_FORMATS = {types.int64: "q", types.float64: "d"}
_WORD = ir.IntType(64)
_MOST_WORKERS = 3  # More would wait for numba's own passes.
_ENVIRONMENT_NAME, _ENVIRONMENT = "relrl.environment", Environment({})
"""Where a function finds its Python objects. Kernels have none, so they share one."""

Types = tuple[Any, ...]
_objects: dict[str, bytes] = {}
_linked: set[str] = set()
_answers: dict[object, Any] = {}


@dataclass(eq=False)
class _Unit:
    """One function for one signature, as LLVM's text. To numba's lowering it is a code library."""

    kernel: "Kernel"
    arguments: Types
    descriptor: Any = None
    source: machine_code.Source = ()
    callees: list["_Unit"] = field(default_factory=list)

    def create_ir_module(self, name: str) -> Any:
        return cpu_target.target_context.create_module(name)

    def add_ir_module(self, module: Any) -> None:
        self.source = (_packed(module), *self.source)

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, _Unit):
            self.callees += [library] * (library not in self.callees)
        elif library is not rtsys.library and (part := _part_of_numba(library)) not in self.source:
            self.source += (part,)

    def reach(self, through_routines: bool) -> list["_Unit"]:
        units = [self]
        for unit in units:
            units += [each for each in unit.callees if each not in units and (through_routines or each.kernel.inlined)]
        return units

    def order(self, symbol: str, on_built: Callable[[bytes], None]) -> None:
        _builders().order((symbol, [unit.source for unit in self.reach(False)], _target()), on_built)


def _packed(module: Any) -> bytes:
    return zlib.compress(str(module).encode(), 1)


@cache
def _part_of_numba(library: Any) -> bytes:
    return _packed(library._get_module_for_linking())


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """What `numba.njit` gives, without reference counting. Its `__qualname__` must change whenever its meaning does."""

    watch: AbstractContextManager[None] = nullcontext()
    """Surrounds each step of a compilation."""

    def __init__(self, function: Any, variables: Any, options: dict[str, bool]) -> None:
        super().__init__(function, variables, options)
        self.inlined = options["forceinline"]
        self._file = Path(function.__code__.co_filename)
        self._units: dict[Types, _Unit] = {}
        self._entries: dict[Types, Any] = {}

    def compile(self, arguments: Types) -> Any:
        """numba asks for this when Python calls with new types."""
        with global_compiler_lock:
            if arguments not in self._entries:
                address, module = self.address(arguments, "cpython"), sys.modules[__name__]
                entry = _dynfunc.make_function(module, self.__name__, "", address, _ENVIRONMENT, ())
                self._insert([each._code for each in arguments], entry, False)
                self._entries[arguments] = entry
            return self._entries[arguments]

    def get_call_template(self, given: Types, named: dict[str, Any]) -> Any:
        """And for this when a kernel does. With literal types, there would be one callee for each constant."""
        parameters, arguments = self.fold_argument_types(given, named)
        unit = self.get_overload(arguments := tuple(map(types.unliteral, arguments)))
        signature = typing.signature(unit.descriptor.restype, *arguments)
        return typing.make_concrete_template(self.__name__, self.__name__, [signature]), parameters, arguments, {}

    def get_overload(self, arguments: Types) -> _Unit:
        if arguments not in self._units:
            unit = self._load(arguments) or self._translate(arguments)
            if not self.inlined:
                self._build(unit)
            self.targetctx.insert_user_function(unit, unit.descriptor, [unit])
            self._units[arguments] = unit
        return self._units[arguments]

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def address(self, arguments: Types, wrapper: str) -> int:
        """That of the function's "cpython" or "cfunc" wrapper. One file holds all the code that it needs."""
        rtsys.initialize(self.targetctx)
        name = self._name(arguments, wrapper)
        if not (kept := kernel_cache.load(self._file, name)):
            with Kernel.watch, _remembering():
                kernel_cache.save(self._file, name, kept := self._wrap(self.get_overload(arguments), wrapper))
        return _link(*kept)

    def _name(self, arguments: Types, suffix: str) -> str:
        function = self.py_func
        key = function.__module__, function.__qualname__, function.__code__.co_firstlineno, arguments, _toolchain()
        return f"{self.__name__}.{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.{suffix}"

    def _translate(self, arguments: Types) -> _Unit:
        unit, flags = _Unit(self, arguments), compiler.Flags()
        cpu_target.options.parse_as_flags(flags, self.targetoptions)
        with Kernel.watch:
            _Passes(self.typingctx, self.targetctx, unit, arguments, None, flags, {}).compile_extra(self.py_func)
        callees = [(each.kernel.__module__, each.kernel.__name__, each.arguments) for each in unit.callees]
        symbols = [each.descriptor.mangled_name for each in unit.callees]
        kernel_cache.save(self._file, self._name(arguments, "llvm"), (unit.descriptor, unit.source, callees, symbols))
        return unit

    def _load(self, arguments: Types) -> _Unit | None:
        if not (kept := kernel_cache.load(self._file, self._name(arguments, "llvm"))):
            return None
        descriptor, source, named, symbols = kept
        found = [(getattr(sys.modules.get(module), name, None), given) for module, name, given in named]
        callees = [kernel.get_overload(given) for kernel, given in found if isinstance(kernel, Kernel)]
        unchanged = [each.descriptor.mangled_name for each in callees] == symbols
        return _Unit(self, arguments, descriptor, source, callees) if unchanged else None

    def _build(self, routine: _Unit) -> None:
        symbol, name = routine.descriptor.mangled_name, self._name(routine.arguments, "object")

        def keep(code: bytes) -> None:
            _objects[symbol] = code
            kernel_cache.save(self._file, name, code)

        if code := kernel_cache.load(self._file, name):
            _objects[symbol] = code
        else:
            routine.order(symbol, keep)

    def _wrap(self, unit: _Unit, wrapper: str) -> tuple[str, dict[str, bytes]]:
        """The wrapper's symbol, and the object files of all that it reaches."""
        descriptor, entry = unit.descriptor, _Unit(self, unit.arguments, callees=[unit])
        if isinstance(descriptor.restype, types.Array):
            raise TypeError(f"the kernel {self.__name__} returns an array, so only kernels can call it")
        self.targetctx.refresh()
        context = self.targetctx.subtarget(enable_nrt=False, fndesc=descriptor, environment=_ENVIRONMENT)
        options = {"release_gil": not self.inlined} if wrapper == "cpython" else {}
        with context.push_code_library(entry):
            getattr(context, f"create_{wrapper}_wrapper")(entry, descriptor, _ENVIRONMENT, None, **options)
        symbol = getattr(descriptor, f"llvm_{wrapper}_wrapper_name")
        entry.order(symbol, lambda code: _objects.update({symbol: code}))
        _builders().finish()
        routines = [each.descriptor.mangled_name for each in unit.reach(True) if not each.kernel.inlined]
        return symbol, {each: _objects[each] for each in (*routines, symbol)}


def jit(function: Callable[..., Any], *, inlined: bool) -> Callable[..., Any]:
    if numba.config.DISABLE_JIT:
        return function
    return Kernel(function, {}, {"nopython": True, "_nrt": False, "forceinline": inlined})


def _link(symbol: str, objects: dict[str, bytes]) -> int:
    codegen = cpu_target.target_context.codegen()
    engine = codegen._engine._ee
    for name in objects.keys() - _linked:
        engine.add_object_file(llvm.ObjectFileRef.from_data(objects[name]))
        _linked.add(name)
    engine.finalize_object()
    if engine.get_global_value_address(_ENVIRONMENT_NAME):
        codegen.set_env(_ENVIRONMENT_NAME, _ENVIRONMENT)
    return int(engine.get_function_address(symbol))


@cache
def _target() -> machine_code.Target:
    cpu_target.target_context.codegen()._customize_tm_options(options := {"opt": 3})
    return tuple(options.items())


@cache
def _toolchain() -> int:
    own = [Path(file).read_bytes() for file in (__file__, machine_code.__file__)]
    versions = sys.implementation.cache_tag, numba.__version__, llvm.llvm_version_info, llvm.get_process_triple()
    return zlib.crc32(b"".join([*own, repr((versions, _target(), numba.config.BOUNDSCHECK)).encode()]))


@cache
def _builders() -> machine_code.Builders:
    return machine_code.Builders(min(cores() - 1, _MOST_WORKERS))


@contextmanager
def _remembering() -> Iterator[None]:
    """numba would try all its templates anew for each `+` and `[]`, and ask LLVM for the size of each variable."""
    resolve, measure = types.BaseFunction.get_call_type, base.BaseContext.get_abi_sizeof

    def call_type(function: Any, context: Any, given: Types, named: dict[str, Any]) -> Any:
        if (key := (function, tuple(given), tuple(dict(named).items()))) not in _answers:
            _answers[key] = resolve(function, context, given, named)
        return _answers[key]

    def size(context: Any, kind: Any) -> Any:
        return _answers.get(str(kind)) or _answers.setdefault(str(kind), measure(context, kind))

    types.BaseFunction.get_call_type, base.BaseContext.get_abi_sizeof = call_type, size
    try:
        yield
    finally:
        types.BaseFunction.get_call_type, base.BaseContext.get_abi_sizeof = resolve, measure


class _Passes(compiler.CompilerBase):  # type: ignore[misc]
    """Those of numba's passes that kernels need: they have no closures, array expressions or references to drop."""

    def _compile_core(self) -> None:
        state = self.state
        with targetconfig.ConfigStack().enter(state.flags):
            for each in (untyped_passes.TranslateByteCode, untyped_passes.FixupArgs, untyped_passes.IRProcessing):
                each().run_pass(state)
            analysis.rewrite_semantic_constants(state.func_ir, state.args)
            analysis.dead_branch_prune(state.func_ir, state.args)
            for each in (untyped_passes.GenericRewrites, untyped_passes.ReconstructSSA):
                each().run_pass(state)
            # numba's pass around this stage would not let a kernel return a slice.
            typed = typed_passes.type_inference_stage(state.typingctx, state.targetctx, state.func_ir, state.args, None)
            state.typemap, state.return_type, state.calltypes, _ = typed
            typed_passes.PreLowerStripPhis().run_pass(state)
            self._lower(state, state.library)

    def _lower(self, state: Any, unit: _Unit) -> None:
        descriptor = unit.descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir, state.typemap, state.return_type, state.calltypes, None, unit.kernel.inlined, False, ()
        )
        descriptor.mangled_name = "_ZN" + unit.kernel._name(
            unit.arguments, "code"
        )  # numba's differs between processes.
        descriptor.env_name = _ENVIRONMENT_NAME
        with state.targetctx.push_code_library(unit):
            lowering.Lower(state.targetctx, unit, descriptor, state.func_ir, state.metadata).lower()
        descriptor.typemap = descriptor.calltypes = None


def address_of(function: Any, bundle: object, rows: object) -> int:
    """For a `@callback` that takes a bundle and an array like these, and returns nothing."""
    return _address_of(function, (type_of(bundle), type_of(rows)))


@cache
def _address_of(function: Kernel, arguments: Types) -> int:
    return int(function.address(arguments, "cfunc"))


@extending.intrinsic  # type: ignore[untyped-decorator]
def call_at(typer: Any, address: Any, bundle: Any, rows: Any) -> Any:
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
        super().__init__(f"{name}#{zlib.crc32(repr(members).encode()):08x}")  # The cache knows a type by its name.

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
    parts = {"data": constant(0, element.as_pointer()), "itemsize": strides[-1]}
    parts["nitems"] = reduce(builder.mul, shape)
    parts |= {"shape": cgutils.pack_array(builder, shape), "strides": cgutils.pack_array(builder, strides)}
    array, model = context.get_constant_null(member), context.data_model_manager[member]
    for part, value in parts.items():  # `populate_array` would take four times the instructions.
        array = model.set(builder, array, value, part)
    return array


@extending.lower_setattr_generic(BundleType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    place, member = signature.args[0].places[name]
    if member not in _NUMBER_FORMATS:
        raise TypeError(f"a kernel cannot replace the field {name}")
    value = context.cast(builder, arguments[1], signature.args[1], member)
    builder.store(value, _pointer(builder, arguments[0], place, value.type))
