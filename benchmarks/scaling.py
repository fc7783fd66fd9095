"""Times each pass on a program of the usual size, and on one ten times as large.

Prints the passes that take more than 50 ms on the larger, and the whole compile with
its memory. A ratio near 10 is linear growth.
"""

import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1] / "build" / "bin"


def rounds(count: int) -> str:
    """Statements of which each needs the one before, in an endless loop."""
    steps = [
        f"a = (a ^ b >> {k % 7 + 1}) + {k}; b += a & {k * 37};" for k in range(count)
    ]
    body = "\n".join(steps)
    return (
        f"void main() {{ int b; while (1) {{ int a = in();\n{body}\nout(a + b); }} }}"
    )


def loops(count: int) -> str:
    """Loops and branches in a row, over an array."""
    steps = [
        f"for (i from 0 to n) if (t[i & 7] < {k}) t[(i + {k}) & 7] += x; else x ^= i;"
        for k in range(count)
    ]
    body = "\n".join(steps)
    return (
        f"int t[8]; void main() {{ int n = in(), x = in();\n{body}\nout(x + t[n]); }}"
    )


def bodies(count: int) -> str:
    """A wide graph of floating point."""
    return f"""(define xs (map (lambda (i) (read)) (iota {count})))
      (define (next xs) (map (lambda (x y) (/ (* x y) (+ 1.5 x))) xs
                             (append (cdr xs) (list (car xs)))))
      (for-each (lambda (x) (display x) (newline)) (next (next (next xs))))"""


def stages(count: int) -> str:
    """A pipe of processes."""
    return f"""(run-skeleton (apply pipe (append (list (seq read))
      (map (lambda (k) (seq (lambda (x) (+ (* x x) k)))) (iota {count}))
      (list (seq write-line)))))"""


CASES: list[tuple[Callable[[int], str], str, int, str]] = [
    (rounds, "chlorophyll", 10, "ga144"),
    (rounds, "chlorophyll", 200, "toolkit"),
    (loops, "chlorophyll", 30, "toolkit"),
    (bodies, "scheme", 200, "toolkit"),
    (rounds, "chlorophyll", 500, "native"),
    (loops, "chlorophyll", 100, "native"),
    (bodies, "scheme", 500, "native"),
    (stages, "scheme", 30, "native"),
]


def measure(text: str, language: str, target: str) -> Counter[str]:
    """Milliseconds by pass, and the KiB of the whole."""
    translate = [str(TOOLS / "espalier-translate"), f"--import-{language}"]
    with tempfile.NamedTemporaryFile() as source:
        subprocess.run(translate, input=text.encode(), stdout=source, check=True)
        options = ["--mlir-timing", "--mlir-output-format=json", "-o", os.devnull]
        command = [str(TOOLS / "espalier-opt"), source.name, f"--espalier-to-{target}"]
        done = subprocess.run(
            ["time", "--format=%M", *command, *options, "--mlir-disable-threading"],
            capture_output=True,
            text=True,
            check=True,
        )
    figures = Counter({"KiB": int(done.stderr.split()[-1])})
    for seconds, name in re.findall(
        r'"duration": *([\d.]+).*?"name": ("[^"]*")', done.stderr
    ):
        figures[json.loads(name)] += round(1000 * float(seconds))
    return figures


def main() -> None:
    for make, language, count, target in CASES:
        small, large = (measure(make(n), language, target) for n in [count, 10 * count])
        print(f"{make.__name__} {count} and {10 * count}, for {target}", flush=True)
        for name, figure in large.most_common():
            if figure > 50 and not name.startswith("'"):
                ratio = figure / max(small[name], 1)
                print(f"  {name:28}{small[name]:9}{figure:9}{ratio:7.1f}x")


if __name__ == "__main__":
    main()
