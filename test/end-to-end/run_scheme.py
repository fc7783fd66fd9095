"""Runs each NAME.scm on NAME.1.in, and compares what it prints with NAME.1.out.

The expected outputs are MIT Scheme 12.1's. Numbers must have the same value,
however they are spelt, and everything else the same text.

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


def passes(program, flags):
    command = ["espalier", "run", program, f"--input={program.with_suffix('.1.in')}"]
    done = subprocess.run(
        command + flags, stdout=subprocess.PIPE, check=False, text=True
    )
    got, expected = (
        re.split(r"([\s()])", text)
        for text in (done.stdout, program.with_suffix(".1.out").read_text())
    )
    return (
        done.returncode == 0
        and len(got) == len(expected)
        and all(map(agree, got, expected))
    )


def main(arguments):
    split = arguments.index("--")
    programs, flags = arguments[:split], arguments[split + 1 :]
    failures = [name for name in programs if not passes(Path(name), flags)]
    return f"wrong: {' '.join(failures)}" if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
