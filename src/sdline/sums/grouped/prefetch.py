"""A prefetch instruction, which Numba lacks. It is only a hint, and reads nothing itself."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

AHEAD = 24
"""How many rows ahead to prefetch."""

_BYTE, _INT = ir.IntType(8), ir.IntType(32)


def _prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        signature = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=signature)
        pointer = builder.inttoptr(arguments[0], _BYTE.as_pointer())
        # The three constants: a read, high locality, the data cache.
        builder.call(function, [pointer, _INT(0), _INT(3), _INT(1)])
        return context.get_dummy_value()

    return types.void(types.int64), generate


prefetch: Any = intrinsic(_prefetch)
