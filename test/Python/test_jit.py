import collections
import inspect
import math
import signal
import subprocess
import sys
import threading

import espalier as es
import numpy as np
import pytest

RANDOM = np.random.default_rng(1)
X, Y = RANDOM.normal(size=(2, 3, 4))
I, J = RANDOM.integers(-50, 50, size=(2, 3, 4)) | 1


def assert_same(actual, expected):
    assert np.asarray(actual).dtype == np.asarray(expected).dtype
    assert np.asarray(actual).tobytes() == np.asarray(expected).tobytes()
    assert np.shape(actual) == np.shape(expected)


def get_line():
    return inspect.currentframe().f_back.f_lineno


def test_exact_operations_give_numpys_bits():
    def exact(x, y, i, j):
        return [
            *(x + y, x - 1, 2 * y, x / y, -x, abs(x), x**2, np.sqrt(abs(y))),
            *(x % y, x // y, i % j, i // j, i / j, i * x, i**3, -i, abs(i), ~i),
            *(i & j, i | 3, i ^ j, i << 2, i >> 1, x < y, (x > 0) & ~(y >= 0), i == j),
            *(np.maximum(x, y), np.minimum(i, 0), np.floor(x), np.rint(3 * x)),
            *(np.where(x > 0, x, i), np.sign(x), np.clip(x, -0.5, 0.5), np.isnan(x)),
            *(x.T[::-1, 1], np.concatenate([x, y]), np.roll(x, 1), np.stack([i, j])),
            *(x.sum(axis=0), x.max(), np.cumsum(x[0]), np.any(x > 2), np.all(i != 0)),
            *(x[:, None, :] - y[None, :, :], np.cross(x[:, 0], y[:, 0]), np.diff(x)),
            *(x.astype(np.float32) * 0.1, (10 * x).astype(np.int32), x[1, 2] * y),
        ]

    for actual, expected in zip(
        es.jit(exact)(X, Y, I, J), exact(X, Y, I, J), strict=True
    ):
        assert_same(actual, expected)


@pytest.mark.parametrize("seed", range(12))
def test_packed_loads_and_stores_keep_their_places(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 9, size=2))
    x, y = random.normal(size=(2, *shape)).astype(random.choice(["f4", "f8"]))
    order, shift = random.permutation(shape[0]), int(random.integers(3))

    def mix(x, y):
        z = x * y + np.roll(x, shift)
        return z, (z[order] / y).T, x[:, ::-1], np.sqrt(abs(z))[1:], np.ones_like(x)

    for actual, expected in zip(es.jit(mix)(x, y), mix(x, y), strict=True):
        assert_same(actual, expected)


def test_other_operations_are_close():
    def close(x, y):
        packed = np.array([x[0, 0], y[0, 0]])
        return [
            *(np.sin(x), np.exp(x), np.log(abs(x)), np.arctan2(x, y), abs(x) ** y),
            *(x @ y.T, np.dot(x[0], y[0]), np.linalg.norm(x[0]), x.mean(), x.sum()),
            *(np.linalg.norm(x, axis=1), np.outer(x[0], y[1]), np.tanh(packed)),
            *(np.eye(3) @ x, np.tensordot(x, y), np.polyval([1, 2, 3], x[0, 0])),
        ]

    for actual, expected in zip(es.jit(close)(X, Y), close(X, Y), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-13)


def test_structures_static_arguments_and_updates_in_place():
    Point = collections.namedtuple("Point", "x y")
    traces = []

    @es.jit(static=["count"])
    def walk(point, options, count, law=np.square):
        traces.append(count)
        total = np.zeros_like(point.x)
        for _ in range(count):
            total[1:] += law(point.x[1:]) * options["gain"]
        return {"total": total, "point": Point(point.y, None)}

    for count, gain in [(2, 0.5), (2, 1.0), (3, 1.0)]:
        result = walk(Point(np.array([1.0, 2, 3]), 7), {"gain": gain}, count=count)
        assert_same(result["total"], np.array([0, 4, 9]) * gain * count)
        assert result["point"] == Point(7, None)
    assert traces == [2, 3]


def test_arrays_like_an_argument_keep_its_dtype():
    def repeat(x, n):
        return es.fori_loop(0, n, lambda _, total: total + x, np.zeros_like(x))

    assert_same(es.jit(repeat)(X.astype(np.float32), 2), 2 * X.astype(np.float32))
    assert_same(es.jit(np.ones_like)(X), np.ones_like(X))
    assert_same(es.jit(lambda x: x + 1)(np.zeros((0, 2))), np.zeros((0, 2)))


def collatz(n):
    def step(state):
        n, count = state
        return es.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1), count + 1

    return es.while_loop(lambda state: state[0] != 1, step, (n, 0))[1]


def test_control_stays_for_run_time():
    assert es.jit(collatz)(27) == collatz(27) == 111

    def total(x, n):
        return es.fori_loop(
            0, n, lambda i, s: s + x[i] * es.take([1, 10, 100], -i), 0.0
        )

    assert_same(es.jit(total)(X[0], 3), total(X[0], 3))


@pytest.mark.parametrize("count", [0, 1, 7, 1000])
def test_instances_of_a_batch_diverge(count):
    starts = np.arange(1, count + 1)
    assert es.jit(collatz).batch(starts).tolist() == [collatz(n) for n in starts]


def test_a_batch_shares_arguments():
    function = es.jit(lambda x, table, index, gain: gain * x + table[index])
    indices = np.array([2, 0, -1])
    result = function.batch(X, Y[0], indices, 2.0, shared=["table"], threads=2)
    assert_same(result, 2.0 * X + Y[0][indices, None])
    with pytest.raises(ValueError, match="same first dimension"):
        function.batch(X, Y[0], indices, 2.0)


def test_long_python_loops_are_rolled_again():
    def simulate(x):
        for step in range(300):
            x = x + 0.001 * step * np.roll(x, 1) / (1 + x * x)
        return x

    function = es.jit(simulate)
    assert_same(function(X[0]), simulate(X[0]))
    assert function.trace(X[0]).emit("native", "llvm").count("llvm.fdiv") < 20


def test_run_time_errors_carry_the_python_line():
    line = get_line() + 1
    divide = es.jit(lambda n: 100 // n)
    with pytest.raises(es.RunError, match="division by zero") as caught:
        divide(0)
    assert (caught.value.file, caught.value.line) == (__file__, line)
    with pytest.raises(es.RunError, match="in instance 5"):
        divide.batch(np.array([1, 2, 3, 4, 5, 0, 7, 0]))
    with pytest.raises(es.RunError, match="index 4 is out of bounds"):
        es.jit(lambda x, i: x[i])(X[0], 4)
    assert divide(7) == 14


def test_compile_errors_carry_the_python_line():
    line = get_line() + 1
    program = es.jit(lambda x: x * x).trace(1.0)
    with pytest.raises(es.CompileError, match="f64") as caught:
        program.emit("ga144", "asm")
    assert caught.value.file == __file__
    assert caught.value.line in (line, line + 1)


def store_in_numbers(x):
    np.zeros(3)[0] = x
    return x


def leak(x):
    kept = []
    es.cond(x > 0, lambda: kept.append(x * x), lambda: None)
    return kept[0]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x if x > 0 else -x, "espalier.cond"),
        (lambda x: range(x.astype(int)), "espalier.fori_loop"),
        (math.sqrt, "numpy's functions"),
        (store_in_numbers, "zeros_like"),
        (leak, "outside the function, branch or loop"),
        (lambda x: np.frexp(x), "frexp cannot be traced"),
        (lambda x: x * 1j, "real number"),
        (lambda x: es.fori_loop(0, 3, lambda i, s: s + x, 0), "starts as"),
        (lambda x: es.cond(x > 0, lambda: x, lambda: (x, x)), "one arm"),
    ],
)
def test_what_cannot_be_traced_is_explained(function, message):
    with pytest.raises(es.TraceError, match=message):
        es.jit(function)(1.0)


@pytest.mark.parametrize("argument", [np.ones(2, complex), np.ones(2, np.uint8), 2**70])
def test_unsupported_dtypes_are_refused(argument):
    with pytest.raises(TypeError, match="is not supported"):
        es.jit(lambda x: x)(argument)


def test_calls_release_the_gil():
    spin = es.jit(lambda n: es.fori_loop(0, n, lambda i, x: np.sqrt(x + 1), 0.0))
    spin(1)
    worker = threading.Thread(target=spin, args=(20_000_000,))
    worker.start()
    turns = 0
    while worker.is_alive():
        turns += 1
    assert turns > 10_000


@pytest.mark.parametrize("call", ["spin(1.0)", "spin.batch(np.ones(9))"])
def test_calls_answer_ctrl_c(call):
    script = f"""
import os, signal, threading, numpy as np, espalier as es
signal.signal(signal.SIGINT, signal.default_int_handler)
spin = es.jit(lambda x: es.while_loop(lambda x: x > 0, lambda x: x + 1, x))
spin(0.0), spin.batch(np.zeros(9))
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
{call}
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, timeout=60, check=False
    )
    assert done.returncode == -signal.SIGINT
    assert b"KeyboardInterrupt" in done.stderr
