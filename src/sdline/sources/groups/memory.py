"""The two things that the kernels need and Numba lacks: to prefetch, and to read an address."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_BYTE, _INT, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def _prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        signature = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=signature)
        pointer = builder.inttoptr(arguments[0], _BYTE.as_pointer())
        builder.call(function, [pointer, _INT(0), _INT(3), _INT(1)])  # to read; keep; data
        return context.get_dummy_value()

    return types.void(types.int64), generate


def _reader(stored: Any) -> Any:
    def read(_: Any, address: Any) -> Any:
        def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
            value = builder.load(builder.inttoptr(arguments[0], stored.as_pointer()), align=1)
            return builder.zext(value, _WORD)

        return types.int64(types.int64), generate

    return intrinsic(read)


prefetch: Any = intrinsic(_prefetch)
byte_at, int_at, word_at = map(_reader, (_BYTE, _INT, _WORD))
