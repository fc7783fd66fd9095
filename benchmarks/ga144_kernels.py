#!/usr/bin/env python3
"""Compares small GA144 kernels with reference assembly and with Chlorophyll's code."""

from pathlib import Path
from statistics import geometric_mean

from measure import ROOT, print_table, run_espalier, run_example

EXAMPLES = ROOT / "examples" / "chlorophyll"
REFERENCES = ROOT / "benchmarks" / "reference"
BEST = ("--target=ga144", "-O2", "--random-state=1")

# What the original compiler makes of the same sources without its superoptimizer.
ORIGINAL_WORDS = {"cos_poly": 117, "fir4": 51, "gcd": 64, "interp": 81, "isqrt": 61}


def compare_time(reference: Path) -> list[str]:
    source = EXAMPLES / f"{reference.stem}.cll"
    compiled = run_example(source, *BEST, "--max-cores=1")
    tuned = run_espalier(
        "run",
        reference,
        "--target=ga144",
        "--random-state=1",
        f"--input={source.with_suffix('.in')}",
    )
    if tuned.output != compiled.output:
        raise SystemExit(f"{reference}: wrong output")
    ours, theirs = compiled.figures, tuned.figures
    spread = run_example(source, *BEST).figures
    return [
        reference.stem,
        f"{theirs['words']:.0f}",
        f"{ours['words']:.0f}",
        f"{theirs['time_ns']:,.0f}",
        f"{ours['time_ns']:,.0f}",
        f"{ours['time_ns'] / theirs['time_ns']:.2f}",
        f"{spread['time_ns'] / theirs['time_ns']:.2f} on {spread['cores']:.0f}",
    ]


def main() -> None:
    heads = ["kernel", "reference words", "words", "reference ns", "ns"]
    print_table(
        [*heads, "ratio on one core", "ratio with any cores"],
        [compare_time(reference) for reference in sorted(REFERENCES.glob("*.ga"))],
    )

    rows, ratios = [], []
    for name, original in ORIGINAL_WORDS.items():
        run = run_example(EXAMPLES / f"{name}.cll", *BEST, "--objective=size")
        words = run.figures["words"]
        ratios.append(words / original)
        rows.append([name, str(original), f"{words:.0f}", f"{ratios[-1]:.2f}"])
    print()
    print_table(["kernel", "original words", "words", "ratio"], rows)
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
