"""compile_twice.py SOURCE... -- OPTION...: two compiles must give the same bytes.

The second has one processor and a heap that is laid out otherwise, so that an order
which depends on threads or addresses shows.
"""

import os
import subprocess
import sys

split = sys.argv.index("--")
sources, options = sys.argv[1:split], sys.argv[split + 1 :]
alone = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
other_heap = ["env", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0"]
for source in sources:
    command = ["espalier", "compile", source, *options, "-o", "-"]
    first = subprocess.check_output(command)
    assert first, source
    assert subprocess.check_output([*alone, *other_heap, *command]) == first, source
print(len(sources), "sources compile alike")
