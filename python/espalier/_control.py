"""Branches and loops that stay for run time. Outside a trace they just run."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from . import _operations as operations
from ._errors import TraceError
from ._graph import DTYPES, Block, brace, get_graph, is_tracing
from ._placeholders import Placeholder, unwrap
from ._structures import Layout, Leaf, declare, list_values

State = TypeVar("State")


def _use_condition(condition: Any) -> str:
    if np.ndim(condition) != 0:
        raise TraceError("a condition must be one number; use numpy.where or numpy.all")
    return operations.use(unwrap(condition), DTYPES["i1"])


def cond(
    condition: Any,
    then: Callable[..., State],
    otherwise: Callable[..., State],
    *operands: Any,
) -> State:
    """`then(*operands) if condition else otherwise(*operands)`.

    Both are traced, and must return the same structure. They must not change the
    arrays that they close over, but may change their operands.
    """
    if not is_tracing() or not isinstance(condition, Placeholder | np.ndarray):
        return then(*operands) if condition else otherwise(*operands)
    graph, test = get_graph(), _use_condition(condition)
    given, given_leaves = Layout.of(operands)
    arms: list[tuple[Block, Layout, list[Any]]] = []
    for arm in (then, otherwise):
        copies = [x.copy() if isinstance(x, np.ndarray) else x for x in given_leaves]
        with graph.enter([]) as block:
            arms.append((block, *Layout.of(arm(*given.build(copies)))))

    (_, first, first_leaves), (_, second, second_leaves) = arms
    if first.structure != second.structure or any(
        x.shape != y.shape for x, y in zip(first.leaves, second.leaves)
    ):
        raise TraceError(f"one arm of cond returns {first}, and the other {second}")
    merged = Layout(first.structure, tuple(map(Leaf.of, first_leaves, second_leaves)))
    types = merged.get_scalar_types()
    for block, _, leaves in arms:
        with graph.enter(block):
            graph.add(f"scf.yield {list_values(merged.to_scalars(leaves), types)}")
    regions = " else ".join(brace(block) for block, _, _ in arms)
    op = f"scf.if {test} -> ({', '.join(types)}) {regions}"
    result: State = merged.from_scalars(graph.add(op, len(types)))
    return result


def while_loop(
    goes_on: Callable[[State], Any], body: Callable[[State], State], state: State
) -> State:
    """Repeats `state = body(state)` while `goes_on(state)`, and returns the state.

    The state is an array or a number, or tuples, lists and dicts of them. It keeps its
    shapes and dtypes. The body must not change the arrays that it closes over.
    """
    if not is_tracing():
        while goes_on(state):
            state = body(state)
        return state
    graph = get_graph()
    layout, leaves = Layout.of(state)
    types, inits = layout.get_scalar_types(), layout.to_scalars(leaves)
    tested, carried = ([graph.make_name() for _ in types] for _ in range(2))
    with graph.enter([]) as before:
        test = _use_condition(goes_on(layout.from_scalars(tested)))
        graph.add(f"scf.condition({test}) {list_values(tested, types)}")
    with graph.enter([f"^body({declare(carried, types)}):"]) as after:
        leaves = layout.fit(body(layout.from_scalars(carried)), "the state of the loop")
        graph.add(f"scf.yield {list_values(layout.to_scalars(leaves), types)}")
    bound = ", ".join(f"{name} = {init}" for name, init in zip(tested, inits))
    listed = f"({', '.join(types)})"
    op = f"scf.while ({bound}) : {listed} -> {listed} {brace(before)} do {brace(after)}"
    result: State = layout.from_scalars(graph.add(op, len(types)))
    return result


def fori_loop(
    start: Any, stop: Any, body: Callable[[Any, State], State], state: State
) -> State:
    """Repeats `state = body(i, state)` for `i` in `range(start, stop)`, as while_loop."""
    counter = Leaf.of(start, stop)
    if counter.shape or counter.dtype.kind != "i":
        raise TraceError(f"the bounds of fori_loop must be integers, but are {counter}")
    if not isinstance(start, Placeholder):
        start = counter.dtype.type(start)
    elif is_tracing():
        start = start.astype(counter.dtype)
    return while_loop(
        lambda both: both[0] < stop,
        lambda both: (both[0] + 1, body(*both)),
        (start, state),
    )[1]
