#!/usr/bin/env python3
"""Compares `espalier.jit` with `jax.jit` on one source. Optional: it needs JAX."""

import functools
import importlib
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
from measure import print_table

STEPS = 100_000


def leapfrog(xp: Any, state: Any) -> Any:
    """Six bodies of equal mass."""
    x, v = state
    apart = x[None, :, :] - x[:, None, :]
    squares = (apart * apart).sum(axis=2) + 0.01
    v = v + 1e-6 * (apart / (squares * xp.sqrt(squares))[:, :, None]).sum(axis=1)
    return x + 1e-6 * v, v


def measure(name: str, function: Callable[[Any], Any], steps: int) -> list[str]:
    start = tuple(np.random.default_rng(1).normal(size=(2, 6, 3)))

    def call() -> Any:
        return np.asarray(function(start)[0])

    began = time.process_time()
    result = call()
    first = time.process_time() - began
    seconds = min(timeit.repeat(call, number=1, repeat=5))
    expected = start
    for _ in range(steps):
        expected = leapfrog(np, expected)
    np.testing.assert_allclose(result, expected[0], rtol=1e-9)
    return [name, f"{first - seconds:.2f}", f"{seconds / steps * 1e9:,.0f}"]


def measure_both(name: str, jit: Any, fori_loop: Any, xp: Any) -> list[list[str]]:
    step = functools.partial(leapfrog, xp)
    looped = jit(lambda state: fori_loop(0, STEPS, lambda _, now: step(now), state))
    unrolled = jit(
        lambda state: functools.reduce(lambda now, _: step(now), range(100), state)
    )
    return [
        measure(f"{name}, a run-time loop", looped, STEPS),
        measure(f"{name}, 100 steps unrolled", unrolled, 100),
    ]


def main() -> None:
    espalier, jax = map(importlib.import_module, ["espalier", "jax"])
    jax.config.update("jax_enable_x64", True)
    rows = measure_both("Espalier", espalier.jit, espalier.fori_loop, np)
    rows += measure_both(
        f"JAX {jax.__version__}", jax.jit, jax.lax.fori_loop, jax.numpy
    )
    print_table(["", "compile s", "ns a step"], rows)


if __name__ == "__main__":
    main()
