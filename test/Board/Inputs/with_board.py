"""with_board.py BOARD-OPTIONS... -- LOAD-ARGUMENTS...: joins the two commands."""

import subprocess
import sys

split = sys.argv.index("--")
board = subprocess.Popen(
    ["espalier", "board", *sys.argv[1:split]], stdout=subprocess.PIPE, text=True
)
try:
    port = board.stdout.readline().strip()
    status = subprocess.call(
        ["espalier", "load", f"--port={port}", *sys.argv[split + 1 :]]
    )
    sys.exit(status or board.wait(timeout=120))
finally:
    board.kill()
