"""Runs each NAME.scm on each NAME.K.in, and compares what it prints with NAME.K.out.

The expected outputs are MIT Scheme 12.1's. Numbers must have the same value,
however they are spelt, and everything else the same text. The lines of a program
whose name starts with "unordered" may come in any order.

Usage: run_scheme.py PROGRAM... -- ESPALIER_FLAG...
"""

import re
import subprocess
import sys
from pathlib import Path

FLONUM = re.compile(r"-?(\d+\.\d*|\.\d+|\d+(?=e))(e[-+]?\d+)?")


def agree(got, expected):
    return got == expected or (
        FLONUM.fullmatch(expected) and float(got) == float(expected)
    )


def split_into_words(text, program):
    if program.name.startswith("unordered"):
        text = "".join(sorted(text.splitlines(keepends=True)))
    return re.split(r"([\s()])", text)


def passes(program, data, flags):
    command = ["espalier", "run", program, f"--input={data}"]
    done = subprocess.run(
        command + flags, stdout=subprocess.PIPE, check=False, text=True
    )
    got, expected = (
        split_into_words(text, program)
        for text in (done.stdout, data.with_suffix(".out").read_text())
    )
    return (
        done.returncode == 0
        and len(got) == len(expected)
        and all(map(agree, got, expected))
    )


def main(arguments):
    split = arguments.index("--")
    programs, flags = arguments[:split], arguments[split + 1 :]
    failures = []
    for program in map(Path, programs):
        inputs = sorted(program.parent.glob(f"{program.stem}.*.in"))
        assert inputs, f"{program} has no input"
        failures += [data.name for data in inputs if not passes(program, data, flags)]
    return f"wrong: {' '.join(failures)}" if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
