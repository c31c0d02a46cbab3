"""Calling a kernel by its address, so that its callers neither compile nor carry it until someone needs it."""

from typing import Any

import numba
from llvmlite import ir
from numba import extending, types

from relrl.base.bundles import Bundle


def address_of(function: Any, bundle: Bundle) -> int:
    """For a `@callback` that takes one bundle of this kind, and returns a bool."""
    function.compile(signature := (numba.typeof(bundle),))
    return int(types.CompileResultWAP(function.overloads[signature]).__wrapper_address__())


@extending.intrinsic  # type: ignore[untyped-decorator]
def call_at(typing: Any, address: Any, bundle: Any) -> Any:
    """In a kernel, `call_at(address, bundle)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(context.get_value_type(types.boolean), [arguments[1].type])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.boolean(address, bundle), generate
