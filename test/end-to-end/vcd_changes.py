"""Prints the changes of a VCD that the emulator wrote, after its first values.

Usage: vcd_changes.py FILE NANOSECONDS

Times are rounded to multiples of NANOSECONDS. The last line is the end.
"""

import re
import sys
from pathlib import Path

header, body = Path(sys.argv[1]).read_text().split("$dumpvars")
names = dict(re.findall(r"\$var \w+ \d+ (\S+) (\S+) \$end", header))
time = 0
for line in body.split("$end")[1].strip().splitlines():
    if line.startswith("#"):
        time = round(int(line[1:]) / 10 / float(sys.argv[2]))
    else:
        print(time, names[line[-1]], line[:-1].strip())
print(time, "end")
