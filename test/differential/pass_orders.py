"""pass_orders.py SCRATCH COUNT: runs passes where they do not belong.

Every pass meets the IR of every stage, and so do COUNT random sequences. None may
crash, or fail without an error.
"""

import random
import re
import sys
from pathlib import Path

from case import execute

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SAMPLES = [
    ("chlorophyll/interp.cll", "ga144", ["dataflow", "spatial", "f18a"]),
    ("pins/blink.cll", "ga144", ["dataflow"]),
    ("skeletons/pipe3.scm", "ga144", ["dataflow"]),
    ("skeletons/pipe3.scm", "native", ["spatial", "llvm"]),
    ("mlir/mandelbrot.mlir", "toolkit", ["dataflow", "toolkit"]),
]
ODDITIES = [
    "module {}",
    "func.func private @main()",
    'memref.global "private" @main : memref<i32>',
    "func.func @main(%x: tensor<?xf32>) { cf.br ^b\n^b: cf.br ^b }",
    "spatial.network { spatial.core @a {} }",
]


def succeed(command, text=""):
    done = execute(command, text)
    assert done.returncode == 0, done.stderr
    return done.stdout


def make_stages():
    stages = [*ODDITIES, (EXAMPLES / "mlir/matvec_dynamic.mlir").read_text()]
    for name, target, forms in SAMPLES:
        for form in forms:
            options = [f"--target={target}", f"--emit={form}", "-O0", "-o", "-"]
            stages.append(succeed(["espalier", "compile", EXAMPLES / name, *options]))
    regions = stages[len(ODDITIES) + 1]
    for passes in ["--espalier-infer-partitions", "--espalier-fit"]:
        stages.append(succeed(["espalier-opt", passes], regions))
    for option, name in [
        ("scheme", "skeletons/nested.scm"),
        ("chlorophyll", "fir.cll"),
    ]:
        command = ["espalier-translate", f"--import-{option}", EXAMPLES / name]
        stages.append(succeed(command))
    # With a fabric, more passes get past their first check.
    return stages + [
        succeed(["espalier-opt", "--espalier-use-ga144"], s) for s in stages
    ]


def main(scratch, count):
    stages = make_stages()
    listed = succeed(["espalier-opt", "--help"])
    passes = re.findall(r"^ +(--espalier-(?!to-)[\w-]+)", listed, re.MULTILINE)
    choose = random.Random(1)
    orders = [[each] for each in passes]
    orders += [choose.sample(passes, choose.randint(2, 4)) for _ in range(int(count))]
    faults = 0
    for order in orders:
        command = [
            "espalier-opt",
            "--split-input-file",
            "--mlir-print-op-on-diagnostic=0",
        ]
        command += [*order, "-o", "/dev/null"]

        def is_sound(text, command=command):
            done = execute(command, text)
            return done.returncode == ("error:" in done.stderr)

        if is_sound("\n// -----\n".join(stages)):
            continue
        for number, stage in enumerate(stages):
            if not is_sound(stage):
                path = Path(f"{scratch}.{number}.mlir")
                path.write_text(stage)
                print("espalier-opt", *order, path)
                faults += 1
    print(len(passes), "passes,", len(stages), "stages,", faults, "faults")
    return faults != 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
