"""What the benchmarks share: measured runs of `espalier`, and tables."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ESPALIER = ROOT / "build" / "bin" / "espalier"


@dataclass(frozen=True)
class Run:
    output: str
    figures: dict[str, float]
    cpu_seconds: float
    peak_mebibytes: float


def run_espalier(*arguments: str | Path) -> Run:
    """Runs the command with an empty cache, and exits if it fails."""
    with tempfile.TemporaryDirectory() as scratch:
        stats, output = Path(scratch, "stats.json"), Path(scratch, "output")
        command = [ESPALIER, *arguments, f"--stats={stats}", f"--cache-dir={scratch}"]
        with output.open("w") as sink:
            process = subprocess.Popen(command, stdout=sink)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        return Run(
            output.read_text(),
            json.loads(stats.read_text()),
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / 1024,
        )


def run_example(program: Path, *flags: str) -> Run:
    """Runs a program on NAME.in, and exits unless it prints NAME.out."""
    run = run_espalier("run", program, f"--input={program.with_suffix('.in')}", *flags)
    if run.output != program.with_suffix(".out").read_text():
        sys.exit(f"{program}: wrong output with {' '.join(flags)}")
    return run


def print_table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, with every column but the first aligned to the right."""
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for first, *rest in [heads, rule, *rows]:
        cells = map(str.rjust, rest, widths[1:])
        print("|", " | ".join([first.ljust(widths[0]), *cells]), "|")
