"""Calling a kernel by its address, so that its callers neither compile nor carry it until someone needs it."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types

from relrl.base.bundles import Bundle

_uncompiled: dict[int, Callable[[Any], bool]] = {}


def address_of(function: Any, bundle: Bundle) -> int:
    """For a `@callback` that takes one bundle of this kind, and returns a bool."""
    if not extending.is_jitted(function):
        _uncompiled[id(function)] = function
        return id(function)
    function.compile(signature := (numba.typeof(bundle),))
    return int(types.CompileResultWAP(function.overloads[signature]).__wrapper_address__())


def call_at(address: int, bundle: Any) -> bool:
    """Kernels get the version below. This one serves when compilation is turned off."""
    return _uncompiled[address](bundle)


@extending.overload(call_at)  # type: ignore[untyped-decorator]
def _compiled_call_at(address: Any, bundle: Any) -> Any:
    def call(address: Any, bundle: Any) -> Any:
        return _call(address, bundle)

    return call


@extending.intrinsic  # type: ignore[untyped-decorator]
def _call(typing: Any, address: Any, bundle: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(context.get_value_type(types.boolean), [arguments[1].type])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.boolean(address, bundle), generate
