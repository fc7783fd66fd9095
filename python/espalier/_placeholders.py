"""What a traced function gets in place of numbers and arrays.

An array is a NumPy array of objects, so NumPy itself slices, broadcasts and
multiplies matrices, and only single numbers are traced.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _operations as operations
from ._errors import TraceError
from ._graph import DTYPES, DType, get_graph, spell
from ._operations import Value


def unwrap(number: Any) -> Any:
    return number.value if isinstance(number, Placeholder) else number


def _apply(name: str, *operands: Any) -> Any:
    """Numbers that are known stay so."""
    if not any(isinstance(operand, Placeholder) for operand in operands):
        return getattr(np, name)(*operands)
    return Placeholder(operations.apply(name, *map(unwrap, operands)))


def _select(condition: Any, first: Any, second: Any) -> Any:
    if not isinstance(condition, Placeholder):
        return first if condition else second
    return Placeholder(operations.select(*map(unwrap, (condition, first, second))))


def as_objects(value: Any) -> NDArray[Any]:
    """An array of objects, in which NumPy's numbers keep their dtypes."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        return value.view(np.ndarray)
    if isinstance(value, list | tuple):
        value = np.array(value)
    objects = np.empty(getattr(value, "shape", ()), object)
    objects.flat[:] = list(value.flat) if isinstance(value, np.ndarray) else [value]
    return objects


def wrap(result: Any) -> Any:
    """Lets an array of objects take part in tracing."""
    if isinstance(result, np.ndarray) and result.dtype == object:
        return result.view(PlaceholderArray) if result.ndim else result[()]
    return result


def _run_ufunc(ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    name = ufunc.__name__
    if name in operations.NAMES:
        identity = {"add": 0, "multiply": 1}.get(name)
        ufunc = np.frompyfunc(
            functools.partial(_apply, name), ufunc.nin, 1, identity=None
        )
        if method == "reduce" and np.size(inputs[0]) == 0 and identity is not None:
            options.setdefault("initial", identity)
    elif name != "matmul":
        raise TraceError(f"numpy.{name} cannot be traced")
    options.pop("dtype", None)
    outputs = options.get("out")
    if outputs and outputs[0].dtype != object:
        Placeholder.refuse_conversion()
    if outputs:
        options["out"] = tuple(map(as_objects, outputs))
    # The indices of `at` and `reduceat` are no operands.
    operands = [
        value if position == 1 and method in ("at", "reduceat") else as_objects(value)
        for position, value in enumerate(inputs)
    ]
    result = getattr(ufunc, method)(*operands, **options)
    return outputs[0] if outputs else wrap(result)


def _fill_like(
    function: Callable[..., Any], model: Any, *arguments: Any, **options: Any
) -> Any:
    """The elements get the dtype of the model's, and may be set to placeholders."""
    objects = as_objects(model)
    dtype = operations.get_dtype(*map(unwrap, objects.flat), False)
    filler: Any = np.zeros_like if function is np.empty_like else function
    return wrap(
        as_objects(filler(np.zeros(objects.shape, dtype), *arguments, **options))
    )


def _run_function(
    function: Callable[..., Any], arguments: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    if function is np.where and len(arguments) == 3:
        return wrap(np.frompyfunc(_select, 3, 1)(*map(as_objects, arguments)))

    if function in (np.zeros_like, np.ones_like, np.empty_like, np.full_like):
        return _fill_like(function, *arguments, **options)

    def strip(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(strip, value))
        return as_objects(value).view(_Plain) if isinstance(value, _Traced) else value

    result = function(*map(strip, arguments), **options)
    return (
        type(result)(map(wrap, result))
        if type(result) in (list, tuple)
        else wrap(result)
    )


class _Traced:
    """Takes NumPy's calls."""

    __slots__ = ()

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any
    ) -> Any:
        return _run_ufunc(ufunc, method, *inputs, **options)

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        arguments: Any,
        options: Mapping[str, Any],
    ) -> Any:
        return _run_function(function, arguments, options)


class _Plain(np.ndarray[Any, Any]):
    """What NumPy's own functions get: only their ufuncs are traced."""

    __array_ufunc__ = _Traced.__array_ufunc__


class PlaceholderArray(_Traced, np.ndarray[Any, Any]):
    """An array of placeholders and known numbers."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Placeholder):
            return take(self, key)
        return super().__getitem__(key)

    def __pow__(self, exponent: Any) -> Any:
        return np.power(self, exponent)

    def astype(self, dtype: DTypeLike, *_: Any, **__: Any) -> Any:
        def convert(number: Any) -> Any:
            if isinstance(number, Placeholder):
                return number.astype(dtype)
            return np.dtype(dtype).type(number)

        return wrap(np.frompyfunc(convert, 1, 1)(as_objects(self)))


class Placeholder(_Traced):
    """A number that is known only at run time."""

    __slots__ = ("value",)
    __hash__ = None  # type: ignore[assignment]
    shape, ndim = (), 0

    def __init__(self, value: Value) -> None:
        self.value = value

    def __repr__(self) -> str:
        return f"<placeholder for a {self.value.dtype}>"

    def __bool__(self) -> NoReturn:
        raise TraceError(
            "Python cannot test a placeholder, since its value is known only at run "
            "time; use espalier.cond for `if`, espalier.while_loop for `while`, "
            "numpy.where, numpy.maximum, or & | ~ for `and`, `or` and `not`"
        )

    def __index__(self) -> NoReturn:
        raise TraceError(
            "Python cannot count or index with a placeholder, since its value is known "
            "only at run time; use espalier.fori_loop or espalier.take, or make the "
            "argument static"
        )

    @staticmethod
    def refuse_conversion() -> NoReturn:
        raise TraceError(
            "a placeholder cannot become a Python number, or go into an array of "
            "numbers; use numpy's functions instead of math's, and numpy.zeros_like(x) "
            "instead of numpy.zeros"
        )

    def __float__(self) -> NoReturn:
        self.refuse_conversion()

    def astype(self, dtype: DTypeLike) -> "Placeholder":
        return Placeholder(operations.convert(self.value, np.dtype(dtype)))


def _make_method(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        operands = operands[::-1] if is_reflected else operands
        if isinstance(operands[-1], np.ndarray) or isinstance(operands[0], np.ndarray):
            return getattr(np, name)(*operands)
        return _apply(name, *operands)

    return method


def _add_methods() -> None:
    binary = {
        "add": "add",
        "sub": "subtract",
        "mul": "multiply",
        "truediv": "divide",
        "floordiv": "floor_divide",
        "mod": "remainder",
        "pow": "power",
        "and": "bitwise_and",
        "or": "bitwise_or",
        "xor": "bitwise_xor",
        "lshift": "left_shift",
        "rshift": "right_shift",
    }
    others = {
        "eq": "equal",
        "ne": "not_equal",
        "lt": "less",
        "le": "less_equal",
        "gt": "greater",
        "ge": "greater_equal",
        "neg": "negative",
        "pos": "positive",
        "abs": "absolute",
        "invert": "invert",
        "floor": "floor",
        "ceil": "ceil",
        "trunc": "trunc",
    }
    for operator, name in (binary | others).items():
        setattr(Placeholder, f"__{operator}__", _make_method(name))
    for operator, name in binary.items():
        setattr(Placeholder, f"__r{operator}__", _make_method(name, is_reflected=True))
    # On a plain array of objects, a ufunc calls the method of its name.
    for name in operations.NAMES:
        setattr(Placeholder, name, _make_method(name))


_add_methods()


def get_index(position: int) -> str:
    return get_graph().get_constant(str(position), "index")


def store_array(array: NDArray[Any], dtype: DType, allocation: str) -> str:
    """Makes a memref that holds `array`."""
    graph, type_name = get_graph(), spell(dtype, array.shape)
    memref = graph.make(f"{allocation}() : {type_name}")
    for index, number in np.ndenumerate(array):
        value = operations.use(unwrap(number), dtype)
        place = ", ".join(map(get_index, index))
        graph.add(f"memref.store {value}, {memref}[{place}] : {type_name}")
    return memref


def load_array(
    memref: str, dtype: DType, shape: tuple[int, ...], leading: Sequence[str] = ()
) -> Any:
    """The elements of a memref, after any `leading` indices."""
    type_name = spell(dtype, shape)
    array = np.empty(shape[len(leading) :], object)
    for index in np.ndindex(*array.shape):
        place = ", ".join([*leading, *map(get_index, index)])
        op = f"memref.load {memref}[{place}] : {type_name}"
        array[index] = Placeholder(operations.define(op, dtype))
    return wrap(array)


def take(array: ArrayLike, index: Any) -> Any:
    """`array[index]` for any array, where `index` may be a placeholder.

    As in Python, a negative index counts from the end. One out of range is an error.
    """
    if not isinstance(index, Placeholder):
        return wrap(np.asarray(array)[index])
    if index.value.dtype.kind != "i":
        raise TraceError(f"an index must be an integer, but is {index.value.dtype}")
    objects = as_objects(array)
    dtype = operations.get_dtype(*map(unwrap, objects.flat))
    memref = store_array(objects, dtype, "memref.alloc")
    wide = index.astype(DTYPES["i64"])
    position = _select(_apply("less", wide, 0), _apply("add", wide, len(objects)), wide)
    cast = get_graph().make(f"arith.index_cast {position.value.name} : i64 to index")
    return load_array(memref, dtype, objects.shape, [cast])
