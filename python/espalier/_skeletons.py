"""Pipes, farms, maps and reductions of traced functions."""

import abc
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _operations as operations
from ._control import cond
from ._errors import TraceError
from ._graph import DTYPES, Block, Graph, brace, get_graph
from ._numbers import format_numbers
from ._placeholders import as_objects
from ._program import Program
from ._structures import Layout, Leaf, Structure, list_values, trace_function

Stage = Callable[[Any], Any]


@dataclass
class _Expansion:
    """The module of a skeleton, while its stages are traced."""

    graph: Graph = field(default_factory=Graph)
    # What @main does before the run.
    prologue: Block = field(default_factory=list)

    def add_stage(self, function: Stage, item: Layout) -> tuple[str, Layout]:
        symbol = self.graph.make_name("@")
        return symbol, trace_function(self.graph, f"private {symbol}", function, item)

    def add_constants(self, values: Any) -> str:
        """Numbers of @main, listed with their types."""
        layout, leaves = Layout.of(values)
        names, types = [], layout.get_scalar_types()
        numbers = [x for leaf in leaves for x in as_objects(leaf).flat]
        for number, type_name in zip(numbers, types):
            names.append(self.graph.make_name())
            literal = operations.spell_number(number, DTYPES[type_name])
            self.prologue.append(
                f"{names[-1]} = arith.constant {literal} : {type_name}"
            )
        return list_values(names, types)


class Skeleton(abc.ABC):
    """A parallel program of sequential functions, through which streams of items pass.

    An item is an array or a number, or tuples, lists and dicts of them.
    """

    @property
    def _num_inputs(self) -> int:
        return 1

    @abc.abstractmethod
    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        """The op, and the types of the streams that leave it."""

    def _feed(self, reader: "Skeleton") -> "Skeleton":
        """The skeleton with `reader` before its only input."""
        return _Pipe([reader, self])

    def _build(self, item: Layout | None) -> tuple[Program, list[Layout]]:
        if self._num_inputs != (item is not None):
            raise TypeError(
                f"the skeleton takes {self._num_inputs} streams of items, but is given "
                f"{int(item is not None)}; all but one must start at a source"
            )
        expansion = _Expansion()
        graph = expansion.graph
        whole = self._feed(_Reader(item)) if item else self
        op, outputs = whole._expand(expansion, [])
        sinks = [_add_printer(expansion, *each) for each in enumerate(outputs)]
        stages = brace([op, f"skeleton.pardo {brace(sinks)}"])
        run = f"skeleton.run {brace([f'skeleton.pipe {stages}'])} {graph.locate()}"
        graph.add_function("@main()", [*expansion.prologue, run, "return"])
        return Program(graph.get_text(), "skeleton.mlir"), outputs

    def trace(self, item: Any = None) -> Program:
        """The skeleton as a program, for items like this one if it takes any.

        It reads their count and their numbers. For each result, it prints a line with
        the number of the stream and those of the item.
        """
        return self._build(None if item is None else Layout.of(item)[0])[0]

    def run(self, items: Any = None, target: str = "native", **options: object) -> Any:
        """Passes `items` through the skeleton, and returns a list of the results.

        For several streams of results, it returns a tuple of lists.
        """
        numbers: list[Any] = []
        layout = None
        for item in [] if items is None else items:
            layout = layout or Layout.of(item)[0]
            numbers.append(layout.fit(item, "the stream of items"))
        if items is not None and layout is None:
            return []
        program, outputs = self._build(layout)
        given = format_numbers([len(numbers), numbers]) if layout else ""
        streams: list[list[Any]] = [[] for _ in outputs]
        for line in program.run(target, given, **options).text.splitlines():
            number, *words = line.split()
            streams[int(number)].append(_parse_item(outputs[int(number)], words))
        return tuple(streams) if len(streams) > 1 else streams[0]


def _parse_item(layout: Layout, words: list[str]) -> Any:
    leaves, rest = [], iter(words)
    for leaf in layout.leaves:
        parse = float if leaf.dtype.kind == "f" else int
        numbers = [parse(next(rest)) for _ in range(leaf.size)]
        leaves.append(np.array(numbers, leaf.dtype).reshape(leaf.shape)[()])
    return layout.build(leaves)


def _add_printer(expansion: _Expansion, number: int, item: Layout) -> str:
    def show(value: Any) -> None:
        graph = get_graph()
        graph.add(f'dataflow.print "{number} "')
        names = item.to_scalars(Layout.of(value)[1])
        for name, type_name in zip(names, item.get_scalar_types()):
            graph.add(f'dataflow.print {name} : {type_name}, " "')
        graph.add('dataflow.print "\\n"')

    return f"skeleton.seq {expansion.add_stage(show, item)[0]}"


@dataclass(frozen=True)
class _Seq(Skeleton):
    function: Stage

    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        symbol, result = expansion.add_stage(self.function, inputs[0])
        if not result.leaves:
            raise TraceError(f"the stage {self.function} returns no numbers")
        return f"skeleton.seq {symbol}", [result]


@dataclass(frozen=True)
class _Reader(Skeleton):
    """A source that reads a count, and then so many items."""

    item: Layout

    @property
    def _num_inputs(self) -> int:
        return 0

    def _read(self) -> Any:
        reads = [f"dataflow.read : {name}" for name in self.item.get_scalar_types()]
        return self.item.from_scalars(list(map(get_graph().make, reads)))

    def _step(self, left: Any) -> Any:
        zeros = (np.zeros(leaf.shape, leaf.dtype) for leaf in self.item.leaves)
        item = cond(left > 0, self._read, functools.partial(self.item.build, zeros))
        return left - 1, left > 0, item

    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        symbol, _ = expansion.add_stage(self._step, Layout.of(np.int32(0))[0])
        expansion.prologue.append("%count = dataflow.read : i32")
        return f"skeleton.seq source {symbol} state(%count : i32)", [self.item]


@dataclass(frozen=True)
class _Source(Skeleton):
    function: Stage
    count: int

    @property
    def _num_inputs(self) -> int:
        return 0

    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        def step(index: Any) -> Any:
            # The last call only ends the stream, and must not go out of range.
            last = np.minimum(index, max(self.count - 1, 0))
            return index + 1, index < self.count, self.function(last)

        symbol, result = expansion.add_stage(step, Layout.of(0)[0])
        op = f"skeleton.seq source {symbol} state({expansion.add_constants(0)})"
        return op, [Layout(result.structure.parts[2], result.leaves[2:])]


@dataclass(frozen=True)
class _Pipe(Skeleton):
    stages: list[Skeleton]

    @property
    def _num_inputs(self) -> int:
        return self.stages[0]._num_inputs

    def _feed(self, reader: Skeleton) -> Skeleton:
        return _Pipe([self.stages[0]._feed(reader), *self.stages[1:]])

    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        ops = []
        for number, stage in enumerate(self.stages):
            if stage._num_inputs != len(inputs):
                raise TraceError(
                    f"stage {number} of a pipe takes {stage._num_inputs} streams, but "
                    f"gets {len(inputs)}"
                )
            op, inputs = stage._expand(expansion, inputs)
            ops.append(op)
        return f"skeleton.pipe {brace(ops)}", inputs


@dataclass(frozen=True)
class _Pardo(Skeleton):
    branches: list[Skeleton]

    @property
    def _num_inputs(self) -> int:
        return sum(branch._num_inputs for branch in self.branches)

    def _feed(self, reader: Skeleton) -> Skeleton:
        return _Pardo(
            [each._feed(reader) if each._num_inputs else each for each in self.branches]
        )

    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        ops, outputs = [], []
        for branch in self.branches:
            op, given = branch._expand(expansion, inputs[: branch._num_inputs])
            inputs = inputs[branch._num_inputs :]
            ops.append(op)
            outputs += given
        return f"skeleton.pardo {brace(ops)}", outputs


@dataclass(frozen=True)
class _Farm(Skeleton):
    workers: int
    body: Skeleton
    ordered: bool

    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        op, outputs = self.body._expand(expansion, inputs)
        order = "ordered" if self.ordered else ""
        return f"skeleton.farm {self.workers:d} {order} {brace([op])}", outputs


def _split(item: Layout, name: str) -> tuple[int, Layout]:
    """The length of the item's arrays, and the type of their elements or rows."""
    lengths = {leaf.shape[:1] for leaf in item.leaves}
    if len(lengths) != 1 or () in lengths:
        raise TraceError(f"{name} takes arrays of one length, but gets {item}")
    rows = tuple(Leaf(leaf.dtype, leaf.shape[1:]) for leaf in item.leaves)
    return lengths.pop()[0], Layout(item.structure, rows)


@dataclass(frozen=True)
class _Map(Skeleton):
    workers: int
    body: Skeleton

    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        length, row = _split(inputs[0], "par_map")
        op, (result,) = self.body._expand(expansion, [row])
        arrays = tuple(
            Leaf(leaf.dtype, (length, *leaf.shape)) for leaf in result.leaves
        )
        op = f"skeleton.map {self.workers:d} {brace([op])}"
        return op, [Layout(result.structure, arrays)]


@dataclass(frozen=True)
class _Reduce(Skeleton):
    workers: int
    function: Callable[[Any, Any], Any]
    initial: Any

    def _expand(
        self, expansion: _Expansion, inputs: list[Layout]
    ) -> tuple[str, list[Layout]]:
        element = _split(inputs[0], "par_reduce")[1]

        def conform(value: Any) -> Any:
            leaves = zip(
                element.leaves, element.fit(value, "the element of par_reduce")
            )
            return [_cast(number, leaf) for leaf, number in leaves]

        pair = Layout(Structure(tuple, (element.structure,) * 2), element.leaves * 2)
        symbol, _ = expansion.add_stage(
            lambda both: conform(self.function(*both)), pair
        )
        initial = expansion.add_constants(conform(self.initial))
        return f"skeleton.reduce {self.workers:d} {symbol} init({initial})", [element]


def _cast(number: Any, leaf: Leaf) -> Any:
    if leaf.shape:
        raise TraceError("par_reduce takes one-dimensional arrays")
    return (
        number.astype(leaf.dtype)
        if hasattr(number, "astype")
        else leaf.dtype.type(number)
    )


def _as_skeleton(stage: Skeleton | Stage) -> Skeleton:
    return stage if isinstance(stage, Skeleton) else seq(stage)


def seq(function: Stage) -> Skeleton:
    """One process that applies `function` to each item. A bare function means this."""
    return _Seq(function)


def source(function: Stage, count: int) -> Skeleton:
    """One process that makes the items `function(0)` to `function(count - 1)`."""
    return _Source(function, count)


def pipe(first: Skeleton | Stage, *others: Skeleton | Stage) -> Skeleton:
    """Feeds the results of each stage to the next."""
    return _Pipe([_as_skeleton(stage) for stage in (first, *others)])


def pardo(first: Skeleton | Stage, *others: Skeleton | Stage) -> Skeleton:
    """Runs skeletons side by side, each on its own streams."""
    return _Pardo([_as_skeleton(branch) for branch in (first, *others)])


def farm(workers: int, body: Skeleton | Stage, ordered: bool = True) -> Skeleton:
    """Gives each item to one of so many copies of `body`."""
    return _Farm(workers, _as_skeleton(body), ordered)


def par_map(workers: int, body: Skeleton | Stage) -> Skeleton:
    """Shares the elements, or the rows, of each item among copies of `body`."""
    return _Map(workers, _as_skeleton(body))


def par_reduce(
    workers: int, function: Callable[[Any, Any], Any], initial: Any
) -> Skeleton:
    """Folds the elements of each item, in a tree that is the same on every target."""
    return _Reduce(workers, function, initial)
