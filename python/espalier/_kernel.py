"""Compiled functions on NumPy arrays."""

import ctypes
import json
import os
import weakref
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import CompileError, RunError
from ._graph import DTYPES
from ._library import call, get_function, make_flags

Array = NDArray[Any]


@dataclass(frozen=True)
class Parameter:
    """An argument or a result. A size of None may be any."""

    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]
    is_read: bool
    is_written: bool


def _convert(value: ArrayLike, dtype: np.dtype[Any], name: str) -> Array:
    """Only Python's own numbers, which have no dtype, may be converted."""
    array = np.asarray(value)
    if array.dtype == dtype:
        return array
    if isinstance(value, np.ndarray | np.generic) or not np.can_cast(
        array.dtype, dtype, "same_kind"
    ):
        raise TypeError(f"{name} must have the dtype {dtype}, but has {array.dtype}")
    converted = array.astype(dtype)
    if dtype.kind == "i" and not np.array_equal(converted, array):
        raise OverflowError(f"{name} is out of range for {dtype}")
    return converted


def _prepare(
    value: ArrayLike, parameter: Parameter, number: int, leading: tuple[int, ...] = ()
) -> Array:
    name = f"argument {number}"
    array = _convert(value, parameter.dtype, name)
    shape = leading + parameter.shape
    if array.ndim != len(shape) or any(
        wanted not in (None, size) for wanted, size in zip(shape, array.shape)
    ):
        raise ValueError(f"{name} must have the shape {shape}, but has {array.shape}")
    if parameter.is_written and not array.flags.writeable:
        raise ValueError(f"{name} may be written, but is read-only")
    if parameter.is_written or not (array.flags.c_contiguous and array.flags.aligned):
        return array.copy(order="C")
    return array


def count_instances(arguments: Sequence[ArrayLike], shared: Collection[int]) -> int:
    """The first dimension of the arguments that are not shared."""
    if not set(shared) <= set(range(len(arguments))):
        raise ValueError(f"shared must hold positions of arguments, but is {shared}")
    sizes = {
        np.shape(value)[:1]
        for number, value in enumerate(arguments)
        if number not in shared
    }
    if len(sizes) != 1 or () in sizes:
        raise ValueError(
            "the arguments of a batch must have the same first dimension, unless they "
            "are shared, and one must not be"
        )
    return sizes.pop()[0]


class _Code:
    """Owns a kernel of the C API."""

    def __init__(self, name: str, source: bytes, flags: list[str]) -> None:
        words = (ctypes.c_char_p * len(flags))(*map(os.fsencode, flags))
        arguments = (os.fsencode(name), source, len(source), words, len(flags))
        self.handle = call("KernelCreate", *arguments, failure=CompileError)
        # At exit, another thread may still be running the code.
        weakref.finalize(
            self, get_function("KernelDestroy"), self.handle
        ).atexit = False


class Kernel:
    """A function that has been compiled into this process.

    It takes arrays and numbers, and returns None, its result, or a tuple of results.
    An array that it writes to is changed in place.
    """

    def __init__(self, name: str, source: bytes, options: Mapping[str, object]) -> None:
        if "layout" in options or "batch" in options:
            raise TypeError("a kernel takes arrays of any layout, and batches too")
        self._name, self._source, self._flags = name, source, make_flags(options)

    @cached_property
    def _single(self) -> _Code:
        return _Code(self._name, self._source, self._flags)

    @cached_property
    def _batched(self) -> _Code:
        return _Code(self._name, self._source, [*self._flags, "--batch"])

    @cached_property
    def parameters(self) -> list[Parameter]:
        """The arguments, and then the results."""
        code = self.__dict__.get("_batched") or self._single
        return [
            Parameter(
                DTYPES[each["type"]],
                tuple(each["shape"]),
                each["read"],
                each["written"],
            )
            for each in json.loads(get_function("KernelGetSignature")(code.handle))
        ]

    def _make_arrays(
        self,
        arguments: Sequence[ArrayLike],
        leading: tuple[int, ...] = (),
        shared: Collection[int] = (),
    ) -> list[Array]:
        wanted = sum(parameter.is_read for parameter in self.parameters)
        if len(arguments) != wanted:
            raise TypeError(f"expected {wanted} arguments, but got {len(arguments)}")
        arrays = []
        for number, parameter in enumerate(self.parameters):
            if not parameter.is_read:
                shape: Any = leading + parameter.shape
                arrays.append(np.empty(shape, parameter.dtype))
            elif number not in shared:
                arrays.append(_prepare(arguments[number], parameter, number, leading))
            elif parameter.is_written:
                raise ValueError(
                    f"argument {number} may be written, so it is not shared"
                )
            else:
                arrays.append(_prepare(arguments[number], parameter, number))
        return arrays

    def _add_sizes(self, arrays: list[Array]) -> list[tuple[int | None, Array]]:
        """What the C API wants pointers to, with the number of each parameter."""
        pointees: list[tuple[int | None, Array]] = []
        for number, (array, parameter) in enumerate(zip(arrays, self.parameters)):
            pointees.append((number, array))
            for axis, wanted in enumerate(parameter.shape, -len(parameter.shape)):
                if wanted is None:
                    pointees.append((None, np.array(array.shape[axis], np.int64)))
        return pointees

    def _finish(self, arguments: Sequence[ArrayLike], arrays: list[Array]) -> list[Any]:
        for given, array, parameter in zip(arguments, arrays, self.parameters):
            if parameter.is_written and isinstance(given, np.ndarray):
                given[...] = array
        return [array[()] for array in arrays[len(arguments) :]]

    def _call(self, arguments: Sequence[ArrayLike]) -> list[Any]:
        arrays = self._make_arrays(arguments)
        pointees = self._add_sizes(arrays)
        call("KernelCall", self._single.handle, _point_to(pointees), failure=RunError)
        return self._finish(arguments, arrays)

    def _call_batch(
        self, arguments: Sequence[ArrayLike], shared: Collection[int], threads: int
    ) -> list[Any]:
        if not 0 <= threads <= 4096:
            raise ValueError(f"threads must be from 0 to 4096, but is {threads}")
        count = count_instances(arguments, shared)
        handle = self._batched.handle
        arrays = self._make_arrays(arguments, (count,), shared)
        pointees = self._add_sizes(arrays)
        strides = [
            0 if number is None or number in shared else array.nbytes // max(count, 1)
            for number, array in pointees
        ]
        call(
            "KernelCallBatch",
            handle,
            count,
            _point_to(pointees),
            (ctypes.c_size_t * len(strides))(*strides),
            threads,
            failure=RunError,
        )
        return self._finish(arguments, arrays)

    def __call__(self, *arguments: ArrayLike) -> Any:
        return _unpack(self._call(arguments))

    def batch(
        self, *arguments: ArrayLike, shared: Collection[int] = (), threads: int = 0
    ) -> Any:
        """Runs an instance for each index of the arguments' first dimension.

        All instances get the arguments at the positions `shared` as they are. With 0
        `threads`, each processor gets one.
        """
        return _unpack(self._call_batch(arguments, shared, threads))


def _point_to(pointees: list[tuple[int | None, Array]]) -> Any:
    addresses = [array.ctypes.data for _, array in pointees]
    return (ctypes.c_void_p * len(addresses))(*addresses)


def _unpack(results: list[Any]) -> Any:
    return tuple(results) if len(results) > 1 else results[0] if results else None
