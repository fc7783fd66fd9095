"""Compiles and runs seeded random programs with --check, and shrinks those that fail.

A seed decides the language, the program, its input, the target and the machine. So
`--first SEED --count 1`, with the same other options, repeats a case.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import random_chlorophyll
import random_mlir
import random_scheme
import random_skeletons
from case import execute
from shrink import shrink

LANGUAGES = {
    "chlorophyll": random_chlorophyll,
    "mlir": random_mlir,
    "scheme": random_scheme,
    "skeletons": random_skeletons,
}
# MPI runs the code of native, and takes long to start.
TARGET_WEIGHTS = {"ga144": 9, "toolkit": 6, "native": 4, "mpi": 0.5}
# The search for a layout takes seconds when it fails.
SKELETON_WEIGHTS = {"ga144": 0.7, "mpi": 1}
KINDS = ["agree", "refused", "FAIL"]
# What the compiler may say of a valid program that is too large for its machine.
DOES_NOT_FIT = re.compile(
    "does not fit|do not fit|control store holds|there is no free core|no route"
    "|outside the fabric|the heap is full|need a rank each"
)


def choose_flags(choose, target, level):
    flags = [f"--target={target}", f"-O{level}", f"--seed={choose.randrange(100)}"]

    def sometimes(share, *more):
        if choose.random() < share:
            flags.extend(more)

    if target == "ga144":
        flags += [
            f"--random-{what}={choose.randrange(100)}" for what in ["state", "speeds"]
        ]
        flags.append(f"--objective={choose.choice(['time', 'size', 'energy'])}")
        sometimes(
            0.3, f"--rows={choose.randint(3, 8)}", f"--columns={choose.randint(5, 18)}"
        )
        sometimes(0.1, f"--memory={choose.randint(48, 64) * 4}")
        sometimes(0.1, "--heu-partition")
    elif target == "toolkit":
        flags.append(f"--processors={choose.randint(1, 12)}")
        machine = f"buses={choose.randint(1, 4)},add_latency={choose.randint(2, 5)}"
        sometimes(0.3, f"--machine={machine}")
        sometimes(0.1, "--no-regions")
    else:
        # Hundreds of ranks take many minutes to start.
        sometimes(1 if target == "mpi" else 0.2, f"--ranks={choose.randint(1, 10)}")
        sometimes(0.2, f"--batch-items={choose.randint(2, 9)}")
    return flags


def parse_number(word):
    return int(word) if re.fullmatch(r"-?\d+", word) else float(word)


def find_fault(case, text, numbers, way, path, is_judged):
    """The kind of thing that is wrong, or "refused", and its details; or None."""
    passes, _, flags = way.rpartition("|")
    path.write_text(text)
    try:
        if passes:
            command = ["espalier-opt", "--espalier-lower-entry", *passes.split()]
            path.write_text(execute(command, text).stdout)
        done = execute(["espalier", "run", path, "--check", *flags.split()], numbers)
    except subprocess.TimeoutExpired:
        return "hang", ""
    if done.returncode == 0:
        printed = [*map(parse_number, done.stdout.split())]
        verdict = is_judged and case.judge(text, numbers, printed)
        return (re.sub(r"[-\d.]+|: .*", "", verdict)[:20], verdict) if verdict else None
    error = re.search("error: (.*)", done.stderr)
    if done.returncode != 1 or not error:
        return "crash", done.stderr
    if DOES_NOT_FIT.search(error[1]):
        return "refused", error[1]
    return re.sub(r"-?\d[\d.e-]*|'.*?'|(?<=check failed).*", "", error[1]), done.stderr


def choose_ways(choose, options, language, seed):
    """A case, and the options to run it with."""
    make_case = partial(LANGUAGES[language].generate, seed)
    if options.ways:
        return make_case("ga144" in " ".join(options.ways)), options.ways
    shares = TARGET_WEIGHTS | (SKELETON_WEIGHTS if language == "skeletons" else {})
    weights = [shares[target] for target in options.targets]
    [target] = choose.choices(options.targets, weights)
    case = make_case(target == "ga144")
    targets = [each for each in options.targets if each in case.targets]
    return case, [
        " ".join(choose_flags(choose, each, level))
        for each in (targets if options.every_target else [target])
        for level in options.levels
    ]


def try_seed(options, seed):
    choose = random.Random(seed)
    language = choose.choice(options.languages)
    case, ways = choose_ways(choose, options, language, seed)
    path = options.scratch / f"{seed}.{case.suffix}"
    outcomes = []
    for way in ways:
        is_batch = "--batch" in way.split()
        numbers = "\n".join(case.make_input() for _ in range(7 if is_batch else 1))
        is_judged = bool(case.judge) and not is_batch
        # Another compiler takes as long as ours, so it is asked less often.
        if case.judge_reads_text:
            is_judged &= way is ways[0] and seed % options.judge_every == 0
        attempt = partial(find_fault, case, numbers=numbers, way=way, path=path)
        kind, details = attempt(case.text, is_judged=is_judged) or ("agree", "")
        target = re.search(r"--target=(\w+)", way)[1]
        if kind in ["agree", "refused"]:
            outcomes.append((language, target, kind, is_judged and kind == "agree"))
            continue
        print(f"seed {seed}: {way} on '{numbers}':\n{details[:1500]}", flush=True)
        text = case.text
        if options.shrink and kind != "hang":

            def fails_alike(text, attempt=attempt, kind=kind, judged=is_judged):
                fault = attempt(text, is_judged=judged and case.judge_reads_text)
                return fault is not None and fault[0] == kind

            text = shrink(text, fails_alike, options.shrink)
        path.write_text(text)
        path.with_suffix(".in").write_text(numbers)
        print(f"seed {seed}: kept as {path}, in {len(text)} bytes", flush=True)
        return [*outcomes, (language, target, "FAIL", False)]
    path.unlink()
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("scratch", type=Path, help="a folder for the programs; failures stay there")
    add("--first", type=int, default=0, help="the first seed")
    add("--count", type=int, default=100)
    add("--languages", nargs="+", choices=LANGUAGES, default=[*LANGUAGES])
    add("--targets", nargs="+", choices=TARGET_WEIGHTS, default=[*TARGET_WEIGHTS])
    add("--levels", nargs="+", type=int, default=[0])
    add("--every-target", action="store_true", help="in place of a random one")
    add(
        "--way",
        dest="ways",
        action="append",
        help="options in place of random ones, perhaps after espalier-opt's and a |",
    )
    add("--judge-every", type=int, default=1, help="of MIT Scheme and mlir-runner")
    add("--shrink", type=int, default=1500, help="the most tries for each failure")
    add("--most-refused", type=int, default=sys.maxsize)
    add("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)

    seeds = range(options.first, options.first + options.count)
    with ProcessPoolExecutor(options.jobs) as pool:
        runs = [
            run for each in pool.map(partial(try_seed, options), seeds) for run in each
        ]
    counts = Counter(run[:3] for run in runs)
    for language, target in sorted({run[:2] for run in runs}):
        kinds = [f"{counts[language, target, kind]} {kind}" for kind in KINDS]
        print(f"{language:12} {target:12}", ", ".join(kinds))
    totals = Counter(run[2] for run in runs)
    print(
        f"{options.count} programs, {len(runs)} runs:",
        *(f"{totals[kind]} {kind}," for kind in KINDS),
        f"{sum(run[3] for run in runs)} also judged apart from Espalier",
    )
    return totals["FAIL"] != 0 or totals["refused"] > options.most_refused


if __name__ == "__main__":
    sys.exit(main())
