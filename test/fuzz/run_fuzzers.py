"""Fuzzes each parser, starting from the examples and the tests' files.

What a fuzzer has found stays in BUILD/fuzz for the next run, and so does any input
that fails.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUFFIXES = {
    "boot": [".boot"],
    "chlorophyll": [".cll"],
    "ga144": [".ga"],
    "images": [".json"],
    "numbers": [".in", ".pins", ".vcd"],
    "scheme": [".scm"],
    "scheme-reader": [".scm"],
    "toolkit": [".tk"],
}
LONGEST = 4096


def find_samples(suffixes):
    """The files with such names, also where a test holds them for split-file."""
    for folder in ["benchmarks", "examples", "test"]:
        for path in sorted((ROOT / folder).rglob("*.*")):
            if path.suffix in suffixes:
                yield path.read_bytes()
            elif path.suffix == ".test":
                parts = re.split(rb"(?m)^\S*--- (\S+)\n", path.read_bytes())
                for name, text in zip(parts[1::2], parts[2::2]):
                    if Path(name.decode()).suffix in suffixes:
                        yield text


def fuzz(parser, options):
    corpus = options.build / "fuzz" / parser
    corpus.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(find_samples(SUFFIXES[parser])):
        (corpus / f"sample{number}").write_bytes(sample[:LONGEST])
    command = [
        options.build / "bin" / "espalier-fuzzer",
        corpus,
        f"-max_total_time={options.seconds}",
        f"-max_len={LONGEST}",
        f"-artifact_prefix={corpus}-",
        *["-timeout=60", "-rss_limit_mb=4096"],
    ]
    settings = {
        "ESPALIER_PARSER": parser,
        "ASAN_OPTIONS": "allow_user_poisoning=0:verify_asan_link_order=0",
    }
    log = corpus.with_suffix(".log")
    with log.open("w") as file:
        status = subprocess.call(
            command, cwd=corpus, env=os.environ | settings, stderr=file
        )
    last = log.read_text(errors="replace").splitlines()[-1]
    print(f"{parser}: {f'FAILED; see {log}' if status else last}", flush=True)
    return status


arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("build", type=lambda name: Path(name).resolve())
arguments.add_argument("--parsers", nargs="+", choices=SUFFIXES, default=[*SUFFIXES])
arguments.add_argument("--seconds", type=int, default=600, help="for each parser")
arguments.add_argument("--jobs", type=int, default=os.cpu_count())
options = arguments.parse_args()
with ThreadPoolExecutor(options.jobs) as pool:
    sys.exit(any([*pool.map(lambda parser: fuzz(parser, options), options.parsers)]))
