"""interrupt.py FOLDER COMMAND...: sends Ctrl-C once the command writes to the folder.

The figures go to a pipe that nobody reads, which holds the command at that point.
"""

import os
import signal
import subprocess
import sys
import time

folder, *command = sys.argv[1:]
before = os.listdir(folder)
os.mkfifo("unread")
# A shell's background jobs ignore the signal, and pass that on.
signal.signal(signal.SIGINT, signal.default_int_handler)
with subprocess.Popen([*command, "--stats=unread"]) as process:
    while os.listdir(folder) == before:
        assert process.poll() is None
        time.sleep(0.01)
    # Until the file's removal has been arranged.
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
assert process.returncode == -signal.SIGINT, process.returncode
