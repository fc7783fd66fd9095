"""Compiles Python, Scheme, Chlorophyll and MLIR for vectors, threads and many cores."""

from ._control import cond, fori_loop, while_loop
from ._emulator import Emulator, NodeState, ProcessorState
from ._errors import CompileError, Diagnostic, Error, RunError, TraceError
from ._jit import Function, jit
from ._kernel import Kernel, Parameter
from ._placeholders import take
from ._program import Program, Run
from ._skeletons import Skeleton, farm, par_map, par_reduce, pardo, pipe, seq, source

__all__ = [
    "CompileError",
    "Diagnostic",
    "Emulator",
    "Error",
    "Function",
    "Kernel",
    "NodeState",
    "Parameter",
    "ProcessorState",
    "Program",
    "Run",
    "RunError",
    "Skeleton",
    "TraceError",
    "cond",
    "farm",
    "fori_loop",
    "jit",
    "par_map",
    "par_reduce",
    "pardo",
    "pipe",
    "seq",
    "source",
    "take",
    "while_loop",
]
