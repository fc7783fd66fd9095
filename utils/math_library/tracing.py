"""Writes MLIR by running Python functions on placeholders."""

from __future__ import annotations

import functools
import inspect
import math
import struct
from collections.abc import Callable
from typing import Any, TypeVar

finished: dict[str, str] = {}
"""The text of each function that has been traced, by name."""

bodies: list[list[str]] = []
constants: list[dict[str, Value]] = []


class Value:
    """An f64, i64 or i1. Shifts to the right are arithmetic."""

    def __init__(self, name: str, type_: str) -> None:
        self.name, self.type = name, type_

    def apply(self, on_floats: str, on_integers: str, other: Operand) -> Value:
        name = on_floats if self.type == "f64" else on_integers
        return operate(f"arith.{name}", self, other)

    def compare(self, on_floats: str, on_integers: str, other: Operand) -> Value:
        name = f"cmpf {on_floats}" if self.type == "f64" else f"cmpi {on_integers}"
        return emit(
            f"arith.{name}, {self.name}, {lift(other).name} : {self.type}", "i1"
        )

    def __add__(self, other: Operand) -> Value:
        return self.apply("addf", "addi", other)

    def __sub__(self, other: Operand) -> Value:
        return self.apply("subf", "subi", other)

    def __rsub__(self, other: Operand) -> Value:
        return lift(other) - self

    def __mul__(self, other: Operand) -> Value:
        return self.apply("mulf", "muli", other)

    def __truediv__(self, other: Operand) -> Value:
        return operate("arith.divf", self, other)

    def __rtruediv__(self, other: Operand) -> Value:
        return lift(other) / self

    def __and__(self, other: Operand) -> Value:
        return operate("arith.andi", self, other)

    def __or__(self, other: Operand) -> Value:
        return operate("arith.ori", self, other)

    def __xor__(self, other: Operand) -> Value:
        return operate("arith.xori", self, other)

    def __lshift__(self, other: Operand) -> Value:
        return operate("arith.shli", self, other)

    def __rshift__(self, other: Operand) -> Value:
        return operate("arith.shrsi", self, other)

    def __neg__(self) -> Value:
        return operate("arith.negf", self)

    def __abs__(self) -> Value:
        return operate("math.absf", self)

    def __lt__(self, other: Operand) -> Value:
        return self.compare("olt", "slt", other)

    def __gt__(self, other: Operand) -> Value:
        return self.compare("ogt", "sgt", other)

    def equals(self, other: Operand) -> Value:
        return self.compare("oeq", "eq", other)

    def differs(self, other: Operand) -> Value:
        return self.compare("une", "ne", other)

    __radd__ = __add__
    __rmul__ = __mul__


Operand = Value | float | int
Result = TypeVar("Result")


def emit(text: str, type_: str) -> Value:
    name = f"%{len(bodies[-1])}"
    bodies[-1].append(f"{name} = {text}")
    return Value(name, type_)


def lift(x: Operand) -> Value:
    """A Python int is an i64, and a float an f64."""
    if isinstance(x, Value):
        return x
    if isinstance(x, int):
        text = f"{x} : i64"
    elif math.isfinite(x):
        text = f"{x:.16e} : f64"
    else:
        text = f"0x{struct.pack('>d', x).hex().upper()} : f64"
    if text not in constants[-1]:
        constants[-1][text] = emit(f"arith.constant {text}", text[-3:])
    return constants[-1][text]


def join_names(values: list[Value]) -> str:
    return ", ".join(value.name for value in values)


def join_types(values: list[Value]) -> str:
    return ", ".join(value.type for value in values)


def operate(name: str, *operands: Operand) -> Value:
    """An op whose result has the type of its last operand."""
    values = [lift(operand) for operand in operands]
    return emit(f"{name} {join_names(values)} : {values[-1].type}", values[-1].type)


def convert(name: str, x: Value, type_: str) -> Value:
    return emit(f"arith.{name} {x.name} : {x.type} to {type_}", type_)


select = functools.partial(operate, "arith.select")
minimum = functools.partial(operate, "arith.minimumf")
maximum = functools.partial(operate, "arith.maximumf")
shift_unsigned = functools.partial(operate, "arith.shrui")
sqrt = functools.partial(operate, "math.sqrt")
roundeven = functools.partial(operate, "math.roundeven")
to_bits = functools.partial(convert, "bitcast", type_="i64")
from_bits = functools.partial(convert, "bitcast", type_="f64")
to_float = functools.partial(convert, "sitofp", type_="f64")


def function(body: Callable[..., Result]) -> Callable[..., Result]:
    """Makes `body` a func.func, which is traced at its first call."""
    symbol = f"@espalier.{body.__name__.rstrip('_')}"
    results: list[Value] = []

    def trace(operands: list[Value]) -> None:
        names = inspect.signature(body).parameters
        arguments = [Value(f"%{n}", v.type) for n, v in zip(names, operands)]
        bodies.append([])
        constants.append({})
        returned: Any = body(*arguments)
        results.extend(returned if isinstance(returned, tuple) else [returned])
        constants.pop()
        lines = [*bodies.pop(), f"return {join_names(results)} : {join_types(results)}"]
        signature = ", ".join(f"{a.name}: {a.type}" for a in arguments)
        finished[symbol] = (
            f"func.func private {symbol}({signature}) -> ({join_types(results)}) {{\n"
            + "".join(f"  {line}\n" for line in lines)
            + "}\n"
        )

    def call(*operands: Operand) -> Any:
        values = [lift(operand) for operand in operands]
        if not results:
            trace(values)
        name = f"%{len(bodies[-1])}"
        bodies[-1].append(
            f"{name}:{len(results)} = call {symbol}({join_names(values)})"
            f" : ({join_types(values)}) -> ({join_types(results)})"
        )
        outputs = [Value(f"{name}#{i}", r.type) for i, r in enumerate(results)]
        return tuple(outputs) if len(outputs) > 1 else outputs[0]

    return call
