"""Diagnostics as exceptions."""

import re
from dataclasses import dataclass

_DIAGNOSTIC = re.compile(
    r"^(?:(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): |espalier: |<unknown>:0: )?"
    r"(?P<severity>error|warning|note|remark): (?P<message>.*)$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Diagnostic:
    """An error, a warning, a remark or a note. The place may be unknown."""

    severity: str
    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.file else ""
        return f"{place}{self.severity}: {self.message}"


def parse_diagnostics(text: str) -> list[Diagnostic]:
    return [
        Diagnostic(
            match["severity"],
            match["message"],
            match["file"],
            int(match["line"]) if match["line"] else None,
        )
        for match in _DIAGNOSTIC.finditer(text)
    ]


class Error(Exception):
    """A failure with its `diagnostics`, and the `file` and `line` of its error."""

    def __init__(self, text: str) -> None:
        self.diagnostics = parse_diagnostics(text)
        errors = [each for each in self.diagnostics if each.severity == "error"]
        self.file = errors[0].file if errors else None
        self.line = errors[0].line if errors else None
        super().__init__(text.strip())


class CompileError(Error):
    """The program cannot be compiled as asked."""


class RunError(Error):
    """A run has failed, or the compilation that was part of it."""


class TraceError(TypeError):
    """A traced function does something that needs a value it cannot have yet."""
