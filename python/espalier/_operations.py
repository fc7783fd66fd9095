"""NumPy's ufuncs as MLIR ops on single numbers."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._errors import TraceError
from ._graph import DTYPES, Block, DType, get_graph, spell

_BOOL, _FLOAT, _INTEGER = DTYPES["i1"], DTYPES["f64"], DTYPES["i64"]


@dataclass(eq=False, repr=False, slots=True)
class Value:
    """A number that is known only at run time."""

    name: str
    dtype: DType
    block: Block


def define(op: str, dtype: DType) -> Value:
    graph = get_graph()
    return Value(graph.make(op), dtype, graph.blocks[-1])


def get_dtype(*operands: Any) -> DType:
    """The common type. As in NumPy 2, Python's numbers adapt to the others."""
    strong, weak = [], []
    for operand in operands:
        if isinstance(operand, Value | np.generic):
            strong.append(operand.dtype)
        elif isinstance(operand, numbers.Real):
            kinds = {bool: _BOOL, int: _INTEGER}
            weak.append(kinds.get(type(operand), _FLOAT))
        else:
            raise TraceError(
                f"expected a real number, but got {type(operand).__name__}"
            )
    rank = "bif".find
    least = max((rank(dtype.kind) for dtype in strong), default=-1)
    dtypes = {*strong, *(dtype for dtype in weak if rank(dtype.kind) > least)}
    return dtypes.pop() if len(dtypes) == 1 else np.result_type(*dtypes)


def spell_number(number: Any, dtype: DType) -> str:
    if dtype.kind == "i" and not np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        raise OverflowError(f"{number} is out of range for {dtype}")
    converted = np.array(number, dtype)
    if dtype.kind == "f":
        return f"0x{converted.astype(dtype.newbyteorder('>')).tobytes().hex()}"
    return str(int(converted))


def use(operand: Any, dtype: DType) -> str:
    """The name of a number or a Value, converted to `dtype`."""
    graph = get_graph()
    if not isinstance(operand, Value):
        return graph.get_constant(spell_number(operand, dtype), spell(dtype))
    if not any(block is operand.block for block in graph.blocks):
        raise TraceError(
            "a placeholder is used outside the function, branch or loop that made it; "
            "pass it as an argument, or return it"
        )
    source = operand.dtype
    if source == dtype:
        return operand.name
    if dtype == _BOOL:
        return apply("not_equal", operand, 0).name
    grows = source.itemsize < dtype.itemsize
    op = {
        "bf": "uitofp",
        "bi": "extui",
        "if": "sitofp",
        "fi": "fptosi",
        "ff": "extf" if grows else "truncf",
        "ii": "extsi" if grows else "trunci",
    }[source.kind + dtype.kind]
    return graph.make(f"arith.{op} {operand.name} : {spell(source)} to {spell(dtype)}")


def convert(operand: Any, dtype: DType) -> Value:
    return Value(use(operand, dtype), dtype, get_graph().blocks[-1])


def select(condition: Any, first: Any, second: Any) -> Value:
    dtype = get_dtype(first, second)
    names = [use(condition, _BOOL), use(first, dtype), use(second, dtype)]
    return define(f"arith.select {', '.join(names)} : {spell(dtype)}", dtype)


# The op for floats, for integers and for booleans.
_ARITHMETIC = {
    "add": ("addf", "addi", "ori"),
    "subtract": ("subf", "subi", None),
    "multiply": ("mulf", "muli", "andi"),
    "maximum": ("maximumf", "maxsi", "ori"),
    "minimum": ("minimumf", "minsi", "andi"),
    "fmax": ("maxnumf", "maxsi", "ori"),
    "fmin": ("minnumf", "minsi", "andi"),
    "fmod": ("remf", "remsi", None),
    "bitwise_and": (None, "andi", "andi"),
    "bitwise_or": (None, "ori", "ori"),
    "bitwise_xor": (None, "xori", "xori"),
    "left_shift": (None, "shli", None),
    "right_shift": (None, "shrsi", None),
}
_COMPARISONS = {
    "equal": ("oeq", "eq", "eq"),
    "not_equal": ("une", "ne", "ne"),
    "less": ("olt", "slt", "ult"),
    "less_equal": ("ole", "sle", "ule"),
    "greater": ("ogt", "sgt", "ugt"),
    "greater_equal": ("oge", "sge", "uge"),
}
_ON_FLOATS = {
    "divide": "arith.divf",
    "fabs": "math.absf",
    "rint": "math.roundeven",
    "arctan2": "math.atan2",
    **{name: f"math.{name}" for name in "sqrt cbrt floor ceil trunc copysign".split()},
    **{name: f"math.{name}" for name in "exp exp2 expm1 log log2 log10 log1p".split()},
    **{name: f"math.{name}" for name in "sin cos tan sinh cosh tanh".split()},
    **{f"arc{name}": f"math.a{name}" for name in "sin cos tan sinh cosh tanh".split()},
}


def _emit(op: str, operands: tuple[Any, ...], dtype: DType, result: DType) -> Value:
    names = ", ".join(use(operand, dtype) for operand in operands)
    return define(f"{op} {names} : {spell(dtype)}", result)


def _emit_on_floats(op: str, *operands: Any) -> Value:
    dtype = get_dtype(*operands, 0.0)
    return _emit(op, operands, dtype, dtype)


def _power(base: Any, exponent: Any) -> Value:
    """With the same short cuts as NumPy's operator, so that the bits agree."""
    dtype = get_dtype(base, exponent)
    known = None if isinstance(exponent, Value) else exponent
    if dtype.kind != "f":
        if known is not None and known < 0:
            raise ValueError("integers to negative integer powers are not allowed")
        return _emit("math.ipowi", (base, exponent), dtype, dtype)
    if known in (2, 0.5, -1):
        name = {2: "square", 0.5: "sqrt", -1: "reciprocal"}[known]
        return apply(name, convert(base, dtype))
    return _emit("math.powf", (base, exponent), dtype, dtype)


def _remainder(dividend: Any, divisor: Any) -> Value:
    """It has the sign of the divisor."""
    rest = apply("fmod", dividend, divisor)
    differs = apply("not_equal", apply("less", rest, 0), apply("less", divisor, 0))
    moved = select(differs, apply("add", rest, divisor), rest)
    zero = apply("copysign", rest, divisor) if rest.dtype.kind == "f" else rest
    return select(rest, moved, zero)


def _floor_divide(dividend: Any, divisor: Any) -> Value:
    dtype = get_dtype(dividend, divisor)
    if dtype.kind != "f":
        return _emit("arith.floordivsi", (dividend, divisor), dtype, dtype)
    multiple = apply("subtract", dividend, _remainder(dividend, divisor))
    whole = apply("rint", apply("divide", multiple, divisor))
    return apply("copysign", whole, apply("divide", dividend, divisor))


def _identity(x: Value) -> Value:
    return x


def _negative(x: Value) -> Value:
    if x.dtype.kind == "f":
        return _emit_on_floats("arith.negf", x)
    return apply("subtract", x.dtype.type(0), x)


def _absolute(x: Value) -> Value:
    if x.dtype.kind == "i":
        return apply("maximum", x, _negative(x))
    return apply("fabs", x) if x.dtype.kind == "f" else x


def _logical(name: str) -> Callable[..., Value]:
    return lambda x, y: apply(name, convert(x, _BOOL), convert(y, _BOOL))


_COMPOUND: dict[str, Callable[..., Value]] = {
    "power": _power,
    "remainder": _remainder,
    "floor_divide": _floor_divide,
    "negative": _negative,
    "absolute": _absolute,
    "positive": _identity,
    "conjugate": _identity,
    "square": lambda x: apply("multiply", x, x),
    "reciprocal": lambda x: apply("divide", 1, x),
    "sign": lambda x: select(
        apply("greater", x, 0), 1, select(apply("less", x, 0), -1, _absolute(x))
    ),
    "clip": lambda x, low, high: apply("minimum", apply("maximum", x, low), high),
    "invert": lambda x: apply("bitwise_xor", x, True if x.dtype == _BOOL else -1),
    "logical_and": _logical("bitwise_and"),
    "logical_or": _logical("bitwise_or"),
    "logical_xor": _logical("bitwise_xor"),
    "logical_not": lambda x: apply("equal", x, 0),
    "isnan": lambda x: apply("not_equal", x, x),
    "isinf": lambda x: apply("equal", apply("fabs", x), np.inf),
    "isfinite": lambda x: apply("less", apply("fabs", x), np.inf),
}
NAMES = frozenset([*_ARITHMETIC, *_COMPARISONS, *_ON_FLOATS, *_COMPOUND])


def apply(name: str, *operands: Any) -> Value:
    """Applies the ufunc of this name."""
    if name in _COMPOUND:
        return _COMPOUND[name](*operands)
    if name in _ON_FLOATS:
        return _emit_on_floats(_ON_FLOATS[name], *operands)
    dtype = get_dtype(*operands)
    op = (_COMPARISONS.get(name) or _ARITHMETIC[name])["fib".index(dtype.kind)]
    if op is None:
        raise TraceError(f"{name} is not defined for {dtype}")
    if name in _COMPARISONS:
        kind = "f" if dtype.kind == "f" else "i"
        return _emit(f"arith.cmp{kind} {op},", operands, dtype, _BOOL)
    return _emit(f"arith.{op}", operands, dtype, dtype)
