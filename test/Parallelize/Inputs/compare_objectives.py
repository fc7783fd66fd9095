"""Each objective must win at its own figure. Reads PREFIX.NAME.json."""

import json
import sys
from pathlib import Path

time, three, size, energy = (
    json.loads(Path(f"{sys.argv[1]}.{name}.json").read_text())
    for name in ["time", "three", "size", "energy"]
)
assert three["cores"] <= 3 < time["cores"]
assert time["time_ns"] < three["time_ns"] < size["time_ns"] / 2
assert size["words"] < min(time["words"], energy["words"])
assert energy["energy_nj"] < min(time["energy_nj"], size["energy_nj"])
