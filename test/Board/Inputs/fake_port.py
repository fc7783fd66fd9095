"""Runs a command with --port set to a pseudo-terminal whose far end says a text."""

import os
import subprocess
import sys
import threading

near, far = os.openpty()


def answer():
    while os.read(near, 1 << 16):
        os.write(near, sys.argv[1].encode())


threading.Thread(target=answer, daemon=True).start()
sys.exit(subprocess.call([*sys.argv[2:], f"--port={os.ttyname(far)}"]))
