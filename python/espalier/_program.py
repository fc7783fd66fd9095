"""Whole programs, for any target.

The tools run in child processes: a program may link C, launch MPI or meet any upstream
pass, and none of that must be able to end the interpreter.
"""

import json
import os
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._emulator import Emulator
from ._errors import CompileError, Error, RunError, parse_diagnostics
from ._kernel import Kernel
from ._library import PREFIX, make_flags
from ._numbers import format_numbers, parse_numbers


@dataclass(frozen=True)
class Run:
    """What a program has printed, and the figures of `--stats`."""

    text: str
    figures: dict[str, float]
    is_batch: bool = False

    @property
    def output(self) -> NDArray[Any]:
        """The numbers in the text; for a batch, a row for each instance."""
        if self.is_batch:
            return np.array([parse_numbers(line) for line in self.text.splitlines()])
        return parse_numbers(self.text)


class Program:
    """A source of any kind. The suffix of its `name` tells the language.

    `options` are those of the command line, as in `max_cores=4` or `opt_level=2`.
    """

    def __init__(self, source: str | bytes, name: str) -> None:
        self.source = source.encode() if isinstance(source, str) else source
        self.name = name
        self._is_on_disk = False

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Program":
        """A program that stays in its file, where it finds what it includes."""
        program = Program(Path(path).read_bytes(), os.path.abspath(path))
        program._is_on_disk = True
        return program

    def _run_tool(
        self, command: list[str], failure: type[Error], given: str = ""
    ) -> str:
        """Runs a tool with the program's file as its last argument."""
        with tempfile.TemporaryDirectory() as scratch:
            file = self.name
            if not self._is_on_disk:
                file = os.path.join(scratch, os.path.basename(self.name))
                Path(file).write_bytes(self.source)
            done = subprocess.run(
                [PREFIX / "bin" / command[0], *command[1:], file],
                input=given,
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
            )
        diagnostics = done.stderr.replace(file, self.name)
        if done.returncode != 0:
            raise failure(
                diagnostics or f"error: {command[0]} ended with {done.returncode}"
            )
        for diagnostic in parse_diagnostics(diagnostics):
            if diagnostic.severity in ("warning", "remark"):
                warnings.warn(str(diagnostic), stacklevel=4)
        return done.stdout

    def _drive(
        self, words: list[str], failure: type[Error], given: str = ""
    ) -> tuple[str, dict[str, float]]:
        with tempfile.TemporaryDirectory() as scratch:
            stats = Path(scratch, "stats.json")
            text = self._run_tool(
                ["espalier", *words, f"--stats={stats}"], failure, given
            )
            return text, json.loads(stats.read_text())

    def run(self, target: str, numbers: Any = (), **options: object) -> Run:
        """Compiles and runs. `numbers` is text, or arrays and lists of any nesting.

        With `batch=True`, each item of `numbers` is the input of an instance.
        """
        is_batch = bool(options.get("batch"))
        rows = numbers if is_batch and not isinstance(numbers, str) else [numbers]
        given = "".join(format_numbers(row) + "\n" for row in rows)
        words = ["run", f"--target={target}", *make_flags(options)]
        return Run(*self._drive(words, RunError, given), is_batch)

    def compile(
        self, target: str, output: str | os.PathLike[str], **options: object
    ) -> dict[str, float]:
        """Writes an image, an executable or whatever `emit` says. Returns the figures."""
        words = ["compile", f"--target={target}", "-o", os.path.abspath(output)]
        return self._drive(words + make_flags(options), CompileError)[1]

    def emit(self, target: str, form: str, **options: object) -> str:
        """The text of a stage, such as `dataflow`, `spatial`, `asm` or `llvm`."""
        words = ["compile", f"--target={target}", f"--emit={form}", "-o", "-"]
        return self._drive(words + make_flags(options), CompileError)[0]

    def transform(self, pipeline: str) -> "Program":
        """The MLIR after a pass pipeline, such as `espalier-partial-evaluate,cse`."""
        importer = {
            ".scm": "scheme",
            ".cll": "chlorophyll",
            ".ga": "ga144-asm",
            ".tk": "toolkit-asm",
        }.get(Path(self.name).suffix.lower())
        name, located = Path(self.name).stem + ".mlir", "--mlir-print-debuginfo"
        module = self
        if importer:
            command = ["espalier-translate", f"--import-{importer}", located]
            module = Program(self._run_tool(command, CompileError), name)
        if not pipeline.lstrip().startswith("builtin.module("):
            pipeline = f"builtin.module({pipeline})"
        command = ["espalier-opt", f"--pass-pipeline={pipeline}", located]
        return Program(module._run_tool(command, CompileError), name)

    def kernel(self, function: str | None = None, **options: object) -> Kernel:
        """A function of the program, or all of it, compiled into this process."""
        kernel = Kernel(self.name, self.source, {"function": function, **options})
        _ = kernel.parameters
        return kernel

    def emulate(self, target: str, numbers: Any = (), **options: object) -> Emulator:
        """Compiles for the `ga144` or the `toolkit`, and stops before the first step."""
        image = self.emit(target, "image", **options)
        return Emulator(target, image, format_numbers(numbers))
