#!/usr/bin/env python3
"""Checks that includes point one way, as docs/architecture.md describes."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAYERS = ["target", "dialects", "passes", "lib", "tools"]
# The source folder that each folder of include/espalier mirrors.
MIRRORED = {"Target": "target", "Dialect": "dialects", "Passes": "passes"}


def get_component(path: str) -> tuple[str, str]:
    """The layer of a file, and its folder in that layer."""
    first, *rest = path.removeprefix("include/").split("/")
    if first == "espalier-c":
        return "lib", "CAPI"
    if first == "espalier":
        first = MIRRORED.get(rest[0], "lib")
        rest = rest if first == "lib" else rest[1:]
    return first, rest[0] if len(rest) > 1 else ""


def find_includes() -> Iterator[tuple[str, str]]:
    for folder in ["include", *LAYERS]:
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in [".h", ".cpp"]:
                for name in re.findall(
                    '^#include "(.*)"', path.read_text(), re.MULTILINE
                ):
                    yield str(path.relative_to(ROOT)), name


def find_faults() -> Iterator[str]:
    uses: dict[str, set[str]] = {}
    for path, name in find_includes():
        user, used = get_component(path), get_component(name)
        if user[0] == "target" and name.startswith("mlir/"):
            yield f"{path}: a target knows no MLIR, but includes {name}"
        if used[0] not in LAYERS or used == user:
            continue
        if path.startswith("include/") and not name.startswith("espalier"):
            yield f"{path}: a public header includes the private {name}"
        if LAYERS.index(used[0]) > LAYERS.index(user[0]):
            yield f"{path}: includes {name} from a higher layer"
        uses.setdefault("/".join(user), set()).add("/".join(used))
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        yield "folders include each other: " + " <- ".join(error.args[1])


if __name__ == "__main__":
    sys.exit("\n".join(find_faults()) or 0)
