"""The MLIR text that tracing leaves, with the Python line of each op."""

import contextlib
import contextvars
import os
import sys
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any

import numpy as np

from ._errors import TraceError

DType = np.dtype[Any]
Block = list[str]

DTYPES: dict[str, DType] = {
    "i1": np.dtype(bool),
    "i8": np.dtype(np.int8),
    "i16": np.dtype(np.int16),
    "i32": np.dtype(np.int32),
    "i64": np.dtype(np.int64),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
}
_TYPES = {dtype: name for name, dtype in DTYPES.items()}
_LIBRARY_FOLDERS = tuple(
    os.path.dirname(file) + os.sep for file in [__file__, np.__file__]
)

_current: contextvars.ContextVar["Graph | None"] = contextvars.ContextVar(
    "graph", default=None
)


def spell(dtype: DType, shape: Sequence[int] | None = None) -> str:
    """The MLIR type of a number, or with a `shape` of an array."""
    if dtype not in _TYPES:
        names = ", ".join(map(str, _TYPES))
        raise TypeError(f"the dtype {dtype} is not supported; use one of {names}")
    if shape is None:
        return _TYPES[dtype]
    return f"memref<{''.join(f'{size}x' for size in shape)}{_TYPES[dtype]}>"


def _quote(text: str) -> str:
    return '"' + "".join(f"\\{byte:02X}" for byte in os.fsencode(text)) + '"'


def is_tracing() -> bool:
    return _current.get() is not None


def get_graph() -> "Graph":
    graph = _current.get()
    if graph is None:
        raise TraceError("a placeholder is used after its function has been traced")
    return graph


class Graph:
    """A module under construction. Ops go to the innermost open block."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._functions: Block = []
        self._constants: dict[tuple[str, str], str] = {}
        self._places: dict[tuple[str, int], str] = {}
        self._num_names = 0

    def make_name(self, sigil: str = "%") -> str:
        self._num_names += 1
        return f"{sigil}v{self._num_names}"

    def locate(self) -> str:
        """The line of the user's that is running."""
        frame: FrameType | None = sys._getframe(1)
        while frame and (
            frame.f_code.co_filename.startswith(_LIBRARY_FOLDERS)
            or frame.f_code.co_filename == "<__array_function__ internals>"
        ):
            frame = frame.f_back
        if not frame:
            return "loc(unknown)"
        place = (frame.f_code.co_filename, frame.f_lineno)
        return f"loc({self._places.setdefault(place, f'#line{len(self._places)}')})"

    def add(self, op: str, num_results: int = 0) -> list[str]:
        """Appends an op, and names its results."""
        names = [self.make_name() for _ in range(num_results)]
        results = f"{', '.join(names)} = " if names else ""
        self.blocks[-1].append(f"{results}{op} {self.locate()}")
        return names

    def make(self, op: str) -> str:
        return self.add(op, 1)[0]

    def get_constant(self, literal: str, type_name: str) -> str:
        if (literal, type_name) not in self._constants:
            self._constants[literal, type_name] = self.make_name()
        return self._constants[literal, type_name]

    @contextlib.contextmanager
    def enter(self, block: Block) -> Iterator[Block]:
        self.blocks.append(block)
        token = _current.set(self)
        try:
            yield block
        finally:
            _current.reset(token)
            self.blocks.pop()

    def add_function(self, head: str, body: Block) -> None:
        """Ends a function. It gets the constants that were made since the last."""
        constants = [
            f"{name} = arith.constant {literal} : {type_name}"
            for (literal, type_name), name in self._constants.items()
        ]
        self._constants.clear()
        self._functions.append(
            f"func.func {head} {brace(constants + body)} {self.locate()}"
        )

    def get_text(self) -> str:
        places = [
            f"{alias} = loc({_quote(file)}:{line}:1)"
            for (file, line), alias in self._places.items()
        ]
        module = f"module {brace(self._functions)} loc(#line0)"
        return "\n".join([*places, module, ""])


def brace(block: Block) -> str:
    return "\n".join(["{", *block, "}"])
