#!/usr/bin/env python3
"""Measures what each search contributes, by the time of GA144 code without it."""

import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

from measure import ESPALIER, ROOT, print_table, run_espalier, run_example

PROGRAMS = ["biquad", "bit_tricks", "fir16", "conv2d", "md5", "prefix_sum", "ssd"]


def time_with_passes(program: Path, network: Path, *passes: str) -> float:
    """The time of a mapped program, when these passes follow code generation."""
    chip = network.with_name("chip.mlir")
    lowering = ["--espalier-lower-to-words", "--espalier-lower-to-f18a=effort=2"]
    opt = ESPALIER.with_name("espalier-opt")
    subprocess.run([opt, network, *lowering, *passes, "-o", chip], check=True)
    given = f"--input={program.with_suffix('.in')}"
    return run_espalier("run", chip, "--target=ga144", given).figures["time_ns"]


def measure_slowdowns(program: Path) -> list[float]:
    search = "--espalier-superoptimize=capacity=64"
    with tempfile.TemporaryDirectory() as scratch:
        network = Path(scratch, "network.mlir")
        run_espalier(
            "compile", program, "--target=ga144", "--emit=spatial", "-o", network
        )
        best = time_with_passes(program, network, search)
        times = [
            time_with_passes(program, network, f"{search} sliding=false"),
            time_with_passes(program, network),
        ]
    for flag in ["--heu-partition", "--plain-placement", "--objective=size"]:
        times.append(run_example(program, "--target=ga144", flag).figures["time_ns"])
    return [time / best for time in times]


def main() -> None:
    rows = {
        name: measure_slowdowns(next(ROOT.glob(f"examples/*/{name}.cll")))
        for name in PROGRAMS
    }
    rows["geometric mean"] = list(map(geometric_mean, zip(*rows.values(), strict=True)))
    heads = ["program", "fixed windows", "no superoptimizer", "heuristic partitions"]
    print_table(
        [*heads, "plain placement", "for size"],
        [[name, *(f"{ratio:.2f}" for ratio in row)] for name, row in rows.items()],
    )


if __name__ == "__main__":
    main()
