"""What the compiled simulators ask of the processor, and numba has no words for."""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
FLUSH_SUBNORMALS = 0x8040  # the flags of MXCSR that take a number below 1e-308 for zero


@intrinsic
def prefer_wide_vectors(_: Any) -> Any:
    """On Intel processors LLVM leaves half of each AVX-512 register unused, unless it is asked."""

    def annotate(context: Any, builder: Any, *_: Any) -> None:
        # llvmlite's own `add` takes only the attributes that have no value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return types.void(), annotate


@intrinsic
def swap_flush_flags(_: Any, flags: Any) -> Any:
    """Set this thread's flags of `FLUSH_SUBNORMALS`, and return them as they were.

    A filtered or ringing speed dies away while the joint sticks. Once it is subnormal, each
    operation on it takes an x86 processor a hundred cycles or more.
    """

    def swap(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if not _IS_X86:
            return arguments[0]
        word = ir.IntType(32)
        slot = cgutils.alloca_once(builder, word)

        def register(action: str) -> None:
            pointer = builder.bitcast(slot, cgutils.voidptr_t)
            kind = ir.FunctionType(ir.VoidType(), [pointer.type])
            name = f"llvm.x86.sse.{action}mxcsr"
            builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [pointer])

        register("st")
        before = builder.load(slot)
        others = builder.and_(before, word(~FLUSH_SUBNORMALS))
        builder.store(builder.or_(others, arguments[0]), slot)
        register("ld")
        return builder.and_(before, word(FLUSH_SUBNORMALS))

    return types.int32(types.int32), swap
