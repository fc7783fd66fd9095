"""Runs the numbered inputs of each program as one batch, and as many instances.

Usage: run_batches.py PROGRAM... -- ESPALIER_FLAG...

Each line must be what the program prints for that input alone, to the bit.
"""

import subprocess
import sys

from run_examples import main

# More than a vector has lanes, and no multiple of them.
NUM_INSTANCES = 11


def run(program, flags, text):
    command = ["espalier", "run", program, *flags]
    return subprocess.run(
        command, input=text, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def passes(program, flags):
    files = sorted(program.parent.glob(f"{program.stem}.*in"))
    inputs = [" ".join(file.read_text().split()) for file in files]
    alone = [run(program, flags[:1], text).split() for text in inputs]
    choices = [index * index % 3 % len(inputs) for index in range(NUM_INSTANCES)]
    lines = "".join(f"{inputs[choice]}\n" for choice in choices)
    batch = run(program, [*flags, "--batch"], lines).splitlines()
    return [line.split() for line in batch] == [alone[choice] for choice in choices]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], passes))
