"""A program to try, and the ways of running things."""

import math
import subprocess
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Case:
    suffix: str
    text: str
    # Gives a line of input.
    make_input: Callable
    # The targets that can hold its types.
    targets: list
    # Takes the text, the input and the printed numbers, and tells how they differ
    # from what something other than Espalier gives; or None.
    judge: Callable | None = None
    # Whether the judge goes by the text, so that the text may be shrunk.
    judge_reads_text: bool = True


def execute(command, text="", timeout=900):
    return subprocess.run(
        [*map(str, command)],
        input=text,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
    )


def compare(printed, expected, who):
    """Tells of the first number that differs."""
    for index, (got, wanted) in enumerate(zip(printed, expected)):
        if got != wanted and not (math.isnan(got) and math.isnan(wanted)):
            return f"output {index + 1} is {got}, but {who} gives {wanted}"
    if len(printed) != len(expected):
        return f"there are {len(printed)} numbers, but {who} gives {len(expected)}"
    return None
