"""The decorator that traces and compiles a Python function."""

import functools
import inspect
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, overload

import numpy as np

from ._graph import Graph, is_tracing
from ._kernel import Kernel, count_instances
from ._program import Program
from ._structures import Layout, Leaf, Structure, flatten, trace_function


@functools.lru_cache(maxsize=256)
def _get_kernel(source: str, options: tuple[tuple[str, Hashable], ...]) -> Kernel:
    """Functions that trace alike share their code."""
    return Kernel("traced.mlir", source.encode(), dict(options))


class Function:
    """A Python function that is compiled for each set of shapes and dtypes."""

    def __init__(
        self,
        function: Callable[..., Any],
        static: Collection[str],
        options: Mapping[str, Hashable],
    ) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._signature = inspect.signature(function)
        self._static = self._check_names(static)
        self._options = tuple(options.items())
        self._traces: dict[Layout, tuple[Kernel, Layout]] = {}

    def _check_names(self, names: Collection[str]) -> set[str]:
        chosen = {names} if isinstance(names, str) else set(names)
        for name in chosen - self._signature.parameters.keys():
            raise TypeError(f"the function has no parameter {name!r}")
        return chosen

    def _flatten(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Structure, list[Any], list[str]]:
        """The arguments as a dict, their leaves, and the parameter of each leaf."""
        bound = self._signature.bind(*arguments, **keywords)
        leaves: list[Any] = []
        parts: list[Structure] = []
        owners: list[str] = []
        for name, value in bound.arguments.items():
            if name in self._static:
                # The type tells 1 from 1.0 and from True.
                parts.append(Structure(content=value, parts=(Structure(type(value)),)))
            else:
                parts.append(flatten(value, leaves))
            owners += [name] * (len(leaves) - len(owners))
        structure = Structure(dict, tuple(parts), tuple(bound.arguments))
        return structure, [np.asarray(leaf) for leaf in leaves], owners

    def _trace(self, parameters: Layout) -> tuple[str, Layout]:
        def run(arguments: dict[str, Any]) -> Any:
            bound = inspect.BoundArguments(self._signature, arguments)  # type: ignore[arg-type]
            return self._function(*bound.args, **bound.kwargs)

        graph = Graph()
        results = trace_function(graph, "@main", run, parameters)
        return graph.get_text(), results

    def _specialize(self, parameters: Layout) -> tuple[Kernel, Layout]:
        if parameters not in self._traces:
            source, results = self._trace(parameters)
            self._traces[parameters] = _get_kernel(source, self._options), results
        return self._traces[parameters]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if is_tracing():
            return self._function(*arguments, **keywords)
        structure, arrays, _ = self._flatten(arguments, keywords)
        leaves = tuple(Leaf(array.dtype, array.shape) for array in arrays)
        kernel, results = self._specialize(Layout(structure, leaves))
        return results.build(kernel._call(arrays))

    def batch(
        self,
        *arguments: Any,
        shared: Collection[str] = (),
        threads: int = 0,
        **keywords: Any,
    ) -> Any:
        """Runs an instance for each index of the arrays' first dimension.

        Numbers, and the parameters that `shared` names, are the same for all. The
        results get the first dimension too. With 0 `threads`, each processor gets one.
        """
        structure, arrays, owners = self._flatten(arguments, keywords)
        names = self._check_names(shared)
        common = [
            number
            for number, (array, owner) in enumerate(zip(arrays, owners))
            if owner in names or array.ndim == 0
        ]
        count_instances(arrays, common)
        leaves = tuple(
            Leaf(array.dtype, array.shape if number in common else array.shape[1:])
            for number, array in enumerate(arrays)
        )
        kernel, results = self._specialize(Layout(structure, leaves))
        return results.build(kernel._call_batch(arrays, common, threads))

    def trace(self, *arguments: Any, **keywords: Any) -> Program:
        """The function as a program for any target, for arguments like these.

        It reads all numbers of the arguments that are not static, and prints those of
        the results.
        """
        structure, arrays, _ = self._flatten(arguments, keywords)
        leaves = tuple(Leaf(array.dtype, array.shape) for array in arrays)
        return Program(self._trace(Layout(structure, leaves))[0], "traced.mlir")


@overload
def jit(
    function: Callable[..., Any],
    /,
    *,
    static: Collection[str] = (),
    **options: Hashable,
) -> Function: ...


@overload
def jit(
    *, static: Collection[str] = (), **options: Hashable
) -> Callable[[Callable[..., Any]], Function]: ...


def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    static: Collection[str] = (),
    **options: Hashable,
) -> Any:
    """Compiles a function of numbers and NumPy arrays for this processor.

    The function is run once on placeholders, so its loops, calls and data structures
    cost nothing later. The parameters that `static` names keep their values, and so
    does anything that is neither a number, an array, a tuple, a list nor a dict.
    `options` are those of the command line, as in `fast_math=True` or `opt_level=2`.
    """
    if function is None:
        return functools.partial(Function, static=static, options=options)
    return Function(function, static, options)
