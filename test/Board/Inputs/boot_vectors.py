"""Boots from streams that another tool made, and from ours for the same sources."""

import json
import subprocess
import sys
from pathlib import Path

scratch = Path(sys.argv[1])


def espalier(*arguments):
    subprocess.run(["espalier", *map(str, arguments), "--target=ga144"], check=True)


def check(vector, stream, mode):
    state = scratch / "state.json"
    espalier("run", stream, f"--boot={mode}", f"--state={state}", "--random-state=5")
    nodes = {node["node"]: node for node in json.loads(state.read_text())}
    for expected in vector["expect"]:
        node = nodes[expected["node"]]
        assert (node["blocked"], node["port"]) == (
            expected["blocked"],
            expected["port"],
        )
        for address, word in expected["ram"].items():
            assert node["ram"][int(address)] == word, (vector["name"], mode, address)


for line in Path(__file__).with_name("bootstreams.jsonl").read_text().splitlines():
    vector = json.loads(line)
    stream, source = scratch / "stream.boot", scratch / "source.ga"
    stream.write_bytes(bytes.fromhex(vector["bytes_hex"]))
    check(vector, stream, "async")
    source.write_text(vector["source"])
    for mode in ["async", "spi"]:
        espalier("compile", source, "--emit=boot", f"--boot={mode}", "-o", stream)
        check(vector, stream, mode)
    print(vector["name"], "boots")
