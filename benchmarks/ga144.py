#!/usr/bin/env python3
"""Measures compiling for the GA144, and what each level gains over -O0."""

import argparse
from pathlib import Path
from statistics import geometric_mean

from measure import ROOT, Run, print_table, run_example


def describe(program: Path, baseline: Run, run: Run) -> list[str]:
    return [
        program.stem,
        f"{run.figures['cores']:.0f}",
        f"{baseline.figures['words']:.0f}",
        f"{run.figures['words']:.0f}",
        f"{baseline.figures['time_ns']:,.0f}",
        f"{run.figures['time_ns']:,.0f}",
        f"{baseline.figures['time_ns'] / run.figures['time_ns']:.2f}",
        f"{run.cpu_seconds:.1f}",
        f"{run.peak_mebibytes:.0f}",
    ]


def main() -> None:
    examples = ROOT / "examples"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-O", dest="level", choices=["1", "2"], default="1")
    parser.add_argument(
        "programs",
        nargs="*",
        type=Path,
        default=[
            *sorted(examples.glob("chlorophyll/*.cll")),
            examples / "fir.cll",
            *sorted(examples.glob("large/*.cll")),
            *sorted(examples.glob("mlir/*_i*.mlir")),
        ],
        help="sources, each with a NAME.in and a NAME.out beside it",
    )
    options = parser.parse_args()
    level = f"-O{options.level}"

    rows, gains = [], []
    for program in options.programs:
        baseline = run_example(program, "--target=ga144", "-O0")
        run = run_example(program, "--target=ga144", level)
        rows.append(describe(program, baseline, run))
        gains.append(baseline.figures["time_ns"] / run.figures["time_ns"])
    heads = ["program", "cores", "words -O0", f"words {level}", "ns -O0"]
    print_table([*heads, f"ns {level}", "gain", "CPU s", "MiB"], rows)
    print(f"\nGeometric mean of the gains: {geometric_mean(gains):.2f}")


if __name__ == "__main__":
    main()
