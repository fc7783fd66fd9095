"""Runs programs on NAME.in, and compares what they print with NAME.out.

Usage: run_examples.py PROGRAM... -- ESPALIER_FLAG...
"""

import subprocess
import sys
from pathlib import Path


def passes(program, flags):
    command = ["espalier", "run", program, f"--input={program.with_suffix('.in')}"]
    done = subprocess.run(command + flags, stdout=subprocess.PIPE, check=False)
    expected = program.with_suffix(".out").read_bytes()
    return done.returncode == 0 and done.stdout == expected


def main(arguments, passes):
    split = arguments.index("--")
    programs, flags = arguments[:split], arguments[split + 1 :]
    failures = [name for name in programs if not passes(Path(name), flags)]
    return f"wrong: {' '.join(failures)}" if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], passes))
