#!/usr/bin/env python3
"""Compares native code with plain C, and measures how compiling scales."""

import random
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from measure import ROOT, print_table, run_espalier

SOURCES = ROOT / "examples" / "scheme"
BASELINES = ROOT / "benchmarks" / "native"
CC = ["clang-22", "-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno"]
# Many short runs find the moments at which nothing else disturbs the processor.
ROUNDS = 25

Command = Sequence[str | Path]


def time_once(command: Command, given: str) -> tuple[float, list[float]]:
    before = time.perf_counter()
    done = subprocess.run(
        command, input=given, capture_output=True, text=True, check=True
    )
    seconds = time.perf_counter() - before
    return seconds, [float(word) for word in done.stdout.split()]


def compare(
    name: str,
    baseline: Command,
    ours: Command,
    given: str,
    units: float,
    lines: int = 1,
) -> list[str]:
    """The least time of each in alternate runs, in ns for each of `units`."""
    theirs_times, our_times = [], []
    for _ in range(ROUNDS):
        seconds, expected = time_once(baseline, given)
        theirs_times.append(seconds * 1e9 / units)
        seconds, actual = time_once(ours, (given + "\n") * lines)
        our_times.append(seconds * 1e9 / units / lines)
        if actual != expected * lines:
            raise SystemExit(f"{name}: the results differ")
    theirs, own = min(theirs_times), min(our_times)
    return [name, f"{theirs:,.0f}", f"{own:,.0f}", f"{own / theirs:.2f}"]


def compare_orrery(scratch: Path) -> list[list[str]]:
    steps = 200_000
    given = " ".join([str(steps), *(SOURCES / "orrery6.1.in").read_text().split()[1:]])
    baseline, single, batch = (scratch / name for name in ["c", "single", "batch"])
    subprocess.run([*CC, BASELINES / "orrery6.c", "-lm", "-o", baseline], check=True)
    compile_it = ["compile", str(SOURCES / "orrery6.scm"), "--target=native", "-o"]
    run_espalier(*compile_it, single)
    run_espalier(*compile_it, batch, "--batch")
    return [
        compare("orrery6, a step", [baseline], [single], given, steps),
        compare(
            "the same, --batch", [baseline], [batch, "--threads=1"], given, steps, 8
        ),
    ]


def compare_kernel(scratch: Path, name: str, calls: int) -> list[str]:
    baseline, ours = scratch / f"libc{name}.so", scratch / f"lib{name}.so"
    shared = ["-shared", "-fPIC", str(BASELINES / f"{name}.c"), "-lm"]
    subprocess.run([*CC, *shared, "-o", baseline], check=True)
    flags = ["--target=native", "--emit=shared", "--symbol=kernel"]
    run_espalier("compile", SOURCES / f"{name}.scm", *flags, "-o", ours)
    results = len((SOURCES / f"{name}.2.out").read_text().split())
    commands = []
    for library in (baseline, ours):
        caller = library.with_suffix("")
        subprocess.run([*CC, BASELINES / "repeat.c", library, "-o", caller], check=True)
        commands.append([str(caller), str(calls), str(results)])
    given = (SOURCES / f"{name}.2.in").read_text()
    return compare(f"{name}, a call", commands[0], commands[1], given, calls)


def make_graph(size: int, repeats: bool) -> str:
    """Steps on 64 numbers, each of which takes a multiple of another. The others are
    neighbours if the steps repeat, and else random."""
    generator = random.Random(1)
    state = [f"%x{index}" for index in range(64)]
    lines = [f"func.func @main({', '.join(f'{x}: f64' for x in state)}) {{"]
    for step in range(size // 2):
        index = step % len(state)
        other = state[index - 1] if repeats else generator.choice(state)
        factor = (index + 1) / 1000 if repeats else generator.random() / 1000
        lines += [
            f"%c{step} = arith.constant {factor:.17e} : f64",
            f"%p{step} = arith.mulf {other}, %c{step} : f64",
            f"%s{step} = arith.subf {state[index]}, %p{step} : f64",
        ]
        state[index] = f"%s{step}"
    return "\n".join(
        [*lines, *(f"dataflow.write {x} : f64" for x in state), "return }"]
    )


def measure_compiling(scratch: Path, size: int, repeats: bool) -> list[str]:
    source = scratch / "graph.mlir"
    source.write_text(make_graph(size, repeats))
    run = run_espalier("compile", source, "--target=native", "-o", scratch / "graph")
    name = "repeated steps" if repeats else "irregular"
    return [name, f"{size:,}", f"{run.cpu_seconds:.1f}", f"{run.peak_mebibytes:.0f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rows = compare_orrery(scratch)
        for name, calls in {"fft64": 200_000, "pll_rk4": 200, "gear": 1000}.items():
            rows.append(compare_kernel(scratch, name, calls))
        print_table(["program", "C, ns", "ours, ns", "ratio"], rows)
        print()
        print_table(
            ["graph", "operations", "CPU s", "MiB"],
            [
                measure_compiling(scratch, size, repeats)
                for repeats in (False, True)
                for size in (20_000, 200_000)
            ],
        )


if __name__ == "__main__":
    main()
