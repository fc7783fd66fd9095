"""Nested tuples, lists and dicts of arrays and numbers, taken apart and rebuilt."""

import math
import numbers
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _operations as operations
from ._errors import TraceError
from ._graph import Block, DType, Graph, get_graph, spell
from ._operations import Value
from ._placeholders import (
    Placeholder,
    as_objects,
    load_array,
    store_array,
    unwrap,
    wrap,
)

_LEAVES = (np.ndarray, np.generic, numbers.Number, Placeholder)


@dataclass(frozen=True)
class Structure:
    """A container and its parts, or a leaf, or something static in `content`."""

    container: type | None = None
    parts: tuple["Structure", ...] = ()
    # The keys of a dict.
    content: Any = None
    is_leaf: bool = False

    def build(self, leaves: Iterator[Any]) -> Any:
        if self.container is None:
            return next(leaves) if self.is_leaf else self.content
        parts = [part.build(leaves) for part in self.parts]
        if self.container is dict:
            return dict(zip(self.content, parts))
        return getattr(self.container, "_make", self.container)(parts)


_LEAF = Structure(is_leaf=True)


def flatten(value: Any, leaves: list[Any]) -> Structure:
    """Appends the arrays and numbers in `value` to `leaves`."""
    if isinstance(value, _LEAVES):
        leaves.append(value)
        return _LEAF
    if isinstance(value, dict):
        keys = tuple(value)
        return Structure(dict, tuple(flatten(value[key], leaves) for key in keys), keys)
    if isinstance(value, tuple | list):
        return Structure(type(value), tuple(flatten(part, leaves) for part in value))
    return Structure(content=value)


@dataclass(frozen=True)
class Leaf:
    """The type of an array, or of a number if the shape is empty."""

    dtype: DType
    shape: tuple[int, ...]

    @staticmethod
    def of(*values: Any) -> "Leaf":
        """The type that holds each of `values`, which have one shape."""
        arrays = [as_objects(value) for value in values]
        elements = [unwrap(number) for array in arrays for number in array.flat]
        return Leaf(operations.get_dtype(*elements or [0.0]), arrays[0].shape)

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape) or ''}"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def spell(self) -> str:
        return spell(self.dtype, self.shape or None)

    def receive(self, name: str) -> Any:
        """The placeholders for an argument of a function."""
        if self.shape:
            return load_array(name, self.dtype, self.shape)
        return Placeholder(Value(name, self.dtype, get_graph().blocks[-1]))

    def send(self, value: Any) -> str:
        """The name of a result of a function."""
        if self.shape:
            return store_array(as_objects(value), self.dtype, "memref.alloc")
        return operations.use(unwrap(as_objects(value)[()]), self.dtype)


@dataclass(frozen=True)
class Layout:
    """The type of a whole structure."""

    structure: Structure
    leaves: tuple[Leaf, ...]

    @staticmethod
    def of(value: Any) -> tuple["Layout", list[Any]]:
        leaves: list[Any] = []
        structure = flatten(value, leaves)
        return Layout(structure, tuple(map(Leaf.of, leaves))), leaves

    def __str__(self) -> str:
        return str(self.build(map(str, self.leaves))).replace("'", "")

    def build(self, leaves: Iterable[Any]) -> Any:
        return self.structure.build(iter(leaves))

    def get_scalar_types(self) -> list[str]:
        return [spell(leaf.dtype) for leaf in self.leaves for _ in range(leaf.size)]

    def to_scalars(self, leaves: list[Any]) -> list[str]:
        return [
            operations.use(unwrap(number), leaf.dtype)
            for leaf, value in zip(self.leaves, leaves)
            for number in as_objects(value).flat
        ]

    def from_scalars(self, names: Iterable[str]) -> Any:
        block, rest = get_graph().blocks[-1], iter(names)
        arrays = [np.empty(leaf.shape, object) for leaf in self.leaves]
        for leaf, array in zip(self.leaves, arrays):
            for index in np.ndindex(*leaf.shape):
                array[index] = Placeholder(Value(next(rest), leaf.dtype, block))
        return self.build(map(wrap, arrays))

    def fit(self, value: Any, what: str) -> list[Any]:
        """The leaves of `value`, which must need no wider types than these."""
        other, leaves = Layout.of(value)
        fits = other.structure == self.structure and all(
            given.shape == leaf.shape
            and Leaf.of(found, leaf.dtype.type(0)).dtype == leaf.dtype
            for leaf, given, found in zip(self.leaves, other.leaves, leaves)
        )
        if not fits:
            raise TraceError(f"{what} starts as {self}, but becomes {other}")
        return leaves


def trace_function(
    graph: Graph, symbol: str, function: Callable[[Any], Any], parameters: Layout
) -> Layout:
    """Adds a function that has an argument or a result for each leaf."""
    names = [graph.make_name() for _ in parameters.leaves]
    body: Block = []
    with graph.enter(body):
        given = [leaf.receive(name) for leaf, name in zip(parameters.leaves, names)]
        results, leaves = Layout.of(function(parameters.build(given)))
        values = [leaf.send(value) for leaf, value in zip(results.leaves, leaves)]
        types = [leaf.spell() for leaf in results.leaves]
        graph.add(f"return {list_values(values, types)}")
    head = declare(
        names, [f"{leaf.spell()} {graph.locate()}" for leaf in parameters.leaves]
    )
    graph.add_function(f"{symbol}({head}) -> ({', '.join(types)})", body)
    return results


def list_values(names: list[str], types: list[str]) -> str:
    return f"{', '.join(names)} : {', '.join(types)}" if names else ""


def declare(names: list[str], types: list[str]) -> str:
    return ", ".join(f"{name}: {type_name}" for name, type_name in zip(names, types))
