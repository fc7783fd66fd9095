#!/usr/bin/env python3
"""Measures scheduling for the Toolkit, beside Berlin and Surati's figures."""

import argparse
import re
import subprocess
import sys
import tempfile
from math import isclose
from pathlib import Path

from measure import ESPALIER, ROOT, Run, print_table, run_espalier

EXAMPLES = ROOT / "examples" / "scheme"
STORMER = EXAMPLES / "stormer9.scm"
HISTORY = STORMER.with_suffix(".1.in")


def run_unchecked(program: Path, data: Path, processors: int, *flags: str) -> Run:
    return run_espalier(
        "run",
        program,
        "--target=toolkit",
        f"--processors={processors}",
        f"--input={data}",
        *flags,
    )


def run_on(program: Path, processors: int, *flags: str) -> Run:
    """Runs on NAME.1.in, and exits unless the numbers are those of NAME.1.out."""
    run = run_unchecked(program, program.with_suffix(".1.in"), processors, *flags)
    expected = program.with_suffix(".1.out").read_text().split()
    for ours, theirs in zip(run.output.split(), expected, strict=True):
        if not isclose(float(ours), float(theirs), rel_tol=1e-9):
            sys.exit(f"{program}: {ours} should be {theirs}")
    return run


def count_cycles(program: Path, processors: int, *flags: str) -> float:
    return run_on(program, processors, *flags).figures["cycles"]


def with_steps(steps: int, folder: str) -> Path:
    """Writes a copy of the nine-body program that unrolls `steps` steps."""
    call = "(stormer (pairwise-field gravitation gms) h) (read-history 9))"
    source = STORMER.read_text().replace(
        f"(iterate 1 {call}", f"(with-unrolling (iterate {steps} {call})"
    )
    path = Path(folder, f"stormer9x{steps}.scm")
    path.write_text(source)
    return path


def compare_with_paper(level: str) -> None:
    flags = ["--target=toolkit", "-O0", "--analysis", "-o", "-"]
    analysis = subprocess.run(
        [ESPALIER, "compile", STORMER, *flags],
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    [operations] = re.findall(r"(\d+) operations, critical", analysis)
    before, after = re.findall(r"ideal speed-up ([\d.]+)", analysis)
    alone = count_cycles(STORMER, 1, level)
    five = [count_cycles(EXAMPLES / "stormer9x5.scm", n, level) for n in (1, 8)]

    def describe(cycles: float, baseline: float = alone) -> str:
        return f"{cycles:,.0f} cycles, {baseline / cycles:.1f}x"

    regrouped = run_unchecked(STORMER, HISTORY, 8, level, "--fast-math")
    print_table(
        ["nine bodies", f"ours, {level}", "paper"],
        [
            ["operations", operations, "2208"],
            ["ideal speed-up", f"{before}x", "69x"],
            ["ideal speed-up after regions", f"{after}x", "34.5x"],
            ["1 processor", f"{alone:,.0f} cycles", "about 2208"],
            ["8 processors", describe(count_cycles(STORMER, 8, level)), "340, 6.5x"],
            ["8, --fast-math", describe(regrouped.figures["cycles"]), ""],
            [
                "8, --no-regions",
                describe(count_cycles(STORMER, 8, level, "--no-regions")),
                "2.5x",
            ],
            ["8, five steps", describe(five[1], five[0]), "6.2x"],
        ],
    )


def vary_processors(level: str) -> None:
    runs = [run_on(STORMER, processors, level) for processors in range(1, 13)]
    cycles = [run.figures["cycles"] for run in runs]
    print_table(
        ["processors", *map(str, range(1, 13))],
        [
            ["cycles", *(f"{count:.0f}" for count in cycles)],
            ["speed-up", *(f"{cycles[0] / count:.1f}" for count in cycles)],
            ["bus words", *(f"{run.figures['bus_words']:.0f}" for run in runs)],
        ],
    )


def vary_size(level: str) -> None:
    rows = []
    for steps in (1, 6, 12, 25, 50):
        with tempfile.TemporaryDirectory() as folder:
            run = run_unchecked(with_steps(steps, folder), HISTORY, 8, level)
        rows.append(
            [
                str(steps),
                f"{run.figures['flops']:,.0f}",
                f"{run.figures['instructions']:,.0f}",
                f"{run.figures['cycles']:,.0f}",
                f"{run.cpu_seconds:.1f}",
                f"{run.peak_mebibytes:.0f}",
            ]
        )
    print_table(["steps", "operations", "instructions", "cycles", "CPU s", "MiB"], rows)


def vary_program(level: str) -> None:
    rows = []
    for program in sorted(EXAMPLES.glob("*.scm")):
        alone, shared = count_cycles(program, 1, level), run_on(program, 8, level)
        cycles = shared.figures["cycles"]
        rows.append(
            [
                program.stem,
                f"{alone:,.0f}",
                f"{cycles:,.0f}",
                f"{alone / cycles:.1f}",
                f"{shared.cpu_seconds:.1f}",
            ]
        )
    print_table(["program", "cycles on 1", "cycles on 8", "speed-up", "CPU s"], rows)


def main() -> None:
    tables = {
        "paper": compare_with_paper,
        "processors": vary_processors,
        "growth": vary_size,
        "programs": vary_program,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-O", dest="level", choices=["0", "1", "2"], default="1")
    parser.add_argument("--table", choices=tables, help="print only this one")
    options = parser.parse_args()
    for name in [options.table] if options.table else tables:
        tables[name](f"-O{options.level}")
        print()


if __name__ == "__main__":
    main()
