#!/usr/bin/env python3
"""Measures the GA144 code of the examples at each level, and compiling it."""

import argparse
from pathlib import Path
from statistics import geometric_mean

from measure import ROOT, Run, print_table, run_example


def describe(run: Run) -> list[str]:
    return [
        f"{run.figures['cores']:.0f}",
        f"{run.figures['words']:.0f}",
        f"{run.figures['time_ns'] / 1000:,.2f}",
        f"{run.figures['energy_nj']:,.0f}",
        f"{run.figures['compile_seconds']:.1f}",
        f"{run.peak_mebibytes:.0f}",
    ]


def main() -> None:
    examples = ROOT / "examples"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", default="012", help="as in 01")
    parser.add_argument(
        "programs",
        nargs="*",
        type=Path,
        default=[
            *sorted(examples.glob("chlorophyll/*.cll")),
            *sorted(examples.glob("large/*.cll")),
        ],
        help="sources, each with a NAME.in and a NAME.out beside it",
    )
    options = parser.parse_args()

    rows = []
    times: dict[str, list[float]] = {level: [] for level in options.levels}
    for program in options.programs:
        for level in options.levels:
            run = run_example(program, "--target=ga144", f"-O{level}")
            times[level].append(run.figures["time_ns"])
            name = program.stem if level == options.levels[0] else ""
            rows.append([name, f"-O{level}", *describe(run)])
    heads = ["program", "level", "cores", "words", "µs", "nJ", "compile s", "MiB"]
    print_table(heads, rows)

    first, *others = options.levels
    print()
    for level in others:
        gain = geometric_mean(times[first]) / geometric_mean(times[level])
        print(f"Geometric mean of the gain of -O{level} over -O{first}: {gain:.2f}")


if __name__ == "__main__":
    main()
