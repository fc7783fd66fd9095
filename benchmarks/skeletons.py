#!/usr/bin/env python3
"""Measures skeletons beside plain C with MPI, and beside oneTBB, as Markdown.

Needs Open MPI and oneTBB: utils/install-packages.sh libtbb-dev

Every contestant reads trials, each the number of items and the nanoseconds of the
source, of every other stage and of the sink, until a 0. For each it prints the sum that
the sink has found, and the seconds from the start of the stream to the sink's end.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import ESPALIER, ROOT, print_table

SOURCES = ROOT / "benchmarks" / "skeletons"
CORES = len(os.sched_getaffinity(0))
# From slow to fast, so that no trial starts with buffers that a faster one has grown.
STAGE_TIMES = {"10 ms": 10_000_000, "1 ms": 1_000_000, "10 us": 10_000, "0": 0}
TRIAL_SECONDS = 0.25
MPIEXEC = [
    *("mpiexec", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
    *("--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "plm", "isolated"),
    *("--mca", "oob_tcp_if_include", "lo", "--mca", "mpi_yield_when_idle", "1"),
]

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Trial:
    items: int
    source_time: int
    stage_time: int
    sink_time: int


@dataclass(frozen=True)
class Shape:
    """A pipe of so many stages, or farms within farms between a source and a sink."""

    kind: str
    sizes: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.kind} {'x'.join(map(str, self.sizes))}"

    @property
    def processes(self) -> int:
        if self.kind == "pipe":
            return self.sizes[0]
        count = 1
        for workers in reversed(self.sizes):
            count = 1 + workers * count
        return count + 2

    @property
    def depth(self) -> int:
        """How many stages an item passes."""
        return self.sizes[0] if self.kind == "pipe" else 3

    @property
    def middle(self) -> str:
        text = "skeleton.seq @work with(%stage_time : i64)\n"
        if self.kind == "pipe":
            return text * (self.depth - 2)
        for workers in reversed(self.sizes):
            text = f"skeleton.farm {workers} {{ {text} }}"
        return text

    def plan(self, time: int, hop_time: int) -> Trial:
        """A trial of about TRIAL_SECONDS, if passing an item on takes `hop_time`."""
        is_pipe = self.kind == "pipe"
        item_time = time * (self.depth if is_pipe else 1) + hop_time * self.depth
        items = max(4, round(TRIAL_SECONDS * 1e9 * CORES / item_time))
        return Trial(items, time * is_pipe, time, time * is_pipe)

    def expect(self, items: int) -> int:
        total = items * (items - 1) // 2
        for _ in range(self.depth):
            total = 3 * total + items
        return (total + 2**63) % 2**64 - 2**63


SHAPES = [
    *(Shape("pipe", (stages,)) for stages in (2, 8, 30)),
    *(Shape("farm", (workers,)) for workers in (2, 8, 30)),
    Shape("nested", (4, 2)),
]


class Contestants:
    """Builds the programs in a folder, and gives the commands that run them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stages = self.compile("clang-22", "stages.c", "-shared", "-fPIC")
        self.c = self.compile("mpicc", "baseline-mpi.c", self.stages)
        self.tbb = self.compile(
            "clang++-22", "baseline-tbb.cpp", "-std=c++20", self.stages, "-ltbb"
        )

    def compile(self, compiler: str, source: str, *flags: str | Path) -> Path:
        built = self.folder / Path(source).stem
        subprocess.run(
            [compiler, "-O2", SOURCES / source, "-o", built, *flags], check=True
        )
        return built

    def espalier(self, shape: Shape, target: str) -> Command:
        source, built = self.folder / "program.mlir", self.folder / "program"
        text = (SOURCES / "program.mlir.in").read_text()
        source.write_text(text.replace("    MIDDLE", shape.middle))
        flags = [f"--target={target}", f"--link={self.stages}"]
        subprocess.run([ESPALIER, "compile", source, "-o", built, *flags], check=True)
        return [*launcher(shape, target), built]

    def baseline(self, shape: Shape, target: str) -> Command:
        program = self.c if target == "mpi" else self.tbb
        return [*launcher(shape, target), program, shape.kind, *map(str, shape.sizes)]


def launcher(shape: Shape, target: str) -> Command:
    return [*MPIEXEC, "-n", str(shape.processes)] if target == "mpi" else []


def run(
    command: Command, shape: Shape, trials: Sequence[Trial]
) -> tuple[list[float], float]:
    """Returns the seconds of each trial, and the sum of the processes' peaks in MiB."""
    lines = [f"{t.items} {t.source_time} {t.stage_time} {t.sink_time}" for t in trials]
    done = subprocess.run(
        command,
        input="\n".join([*lines, "0\n"]),
        env={**os.environ, "PMIX_MCA_ptl_tcp_if_include": "lo"},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    words = done.stdout.split()
    if done.returncode or words[::2] != [str(shape.expect(t.items)) for t in trials]:
        sys.exit(f"{shape}: wrong result from {command[-1]}\n{done.stderr}")
    peaks = re.findall(r"VmHWM:\s*(\d+) kB", done.stderr)
    return list(map(float, words[1::2])), sum(map(int, peaks)) / 1024


def compare(
    contestants: Contestants, shape: Shape, target: str, pairs: int
) -> list[str]:
    """A row with Espalier's extra time over the baseline's, for each stage time."""
    commands = contestants.espalier(shape, target), contestants.baseline(shape, target)
    hop_time = 300 if target == "mpi" else 100
    trials = [shape.plan(time, hop_time) for time in STAGE_TIMES.values()]
    # The first trial would include the start of the slowest process.
    warm_up = Trial(1, 0, 0, 0)
    seconds: tuple[list[list[float]], ...] = [], []
    for pair in range(pairs):
        for side in (pair % 2, 1 - pair % 2):
            seconds[side].append(run(commands[side], shape, [warm_up, *trials])[0][1:])

    cells = []
    for column in reversed(range(len(trials))):
        extra = [
            100 * (ours[column] / theirs[column] - 1)
            for ours, theirs in zip(*seconds, strict=True)
        ]
        cells.append(f"{median(extra):+.1f}% ({min(extra):+.1f}, {max(extra):+.1f})")
    item_times = [
        f"{1e9 * median(run[-1] for run in side) / trials[-1].items:.0f}"
        for side in seconds
    ]
    return [str(shape), str(shape.processes), *cells, " / ".join(item_times)]


def measure_memory(contestants: Contestants, target: str) -> list[str]:
    shape = Shape("farm", (2,))
    command = contestants.espalier(shape, target)
    trials = [Trial(10**power, 0, 0, sink_time=500) for power in (5, 6, 7)]
    return [target, *(f"{run(command, shape, [trial])[1]:.1f}" for trial in trials)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tables = ["mpi", "native", "memory"]
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--shapes", default="", help="a pattern, such as 'farm 8'")
    parser.add_argument("--pairs", type=int, default=5)
    options = parser.parse_args()
    shapes = [shape for shape in SHAPES if re.search(options.shapes, str(shape))]

    with tempfile.TemporaryDirectory() as folder:
        contestants = Contestants(Path(folder))
        for target, rival, unit in [
            ("mpi", "C with MPI", "Ranks"),
            ("native", "oneTBB", "Threads"),
        ]:
            if target not in options.tables:
                continue
            print(
                f"Time over that of {rival}, by stage time: the median of "
                f"{options.pairs} pairs (least, most), on {CORES} cores.\n"
            )
            print_table(
                ["Shape", unit, *reversed(STAGE_TIMES), "ns an item at 0: ours / its"],
                [compare(contestants, one, target, options.pairs) for one in shapes],
            )
            print(flush=True)
        if "memory" in options.tables:
            print("Peak MiB of all processes, for a farm of 2 before a slow sink.\n")
            print_table(
                ["Target", "10^5 items", "10^6 items", "10^7 items"],
                [measure_memory(contestants, target) for target in ("mpi", "native")],
            )


if __name__ == "__main__":
    main()
