"""find_races.py CC SOURCE_TREE: runs networks and batches under ThreadSanitizer."""

import subprocess
import sys
from pathlib import Path

compiler, tree = sys.argv[1], Path(sys.argv[2])
sys.path.append(str(tree / "test" / "differential"))
import random_skeletons

sanitize = [compiler, "--driver-mode=g++", "-fsanitize=thread", "-O1", "-gmlt", "-w"]
MAIN = """
using namespace espalier::host;
extern "C" std::remove_pointer_t<Describe> espalierDescribe;
int main(int argc, char **argv) {
  return espalierMain(argc, argv, espalierThreadsStart, espalierDescribe);
}
"""


def run(*command, text=""):
    return subprocess.check_output(command, input=text, text=True)


def build_runtime():
    files = sorted((tree / "target" / "Host").glob("*.cpp"))
    includes = "".join(f'#include "{file}"\n' for file in files)
    Path("runtime.cpp").write_text(includes + MAIN)
    folders = [tree, tree / "include", run("llvm-config", "--includedir").strip()]
    run(*sanitize, "-std=c++20", *(f"-I{f}" for f in folders), "-c", "runtime.cpp")
    return ["runtime.o", *run("llvm-config", "--libfiles").split()]


def find_jobs():
    """Sources, with their options and inputs."""
    for source in sorted((tree / "examples" / "skeletons").glob("*.scm")):
        inputs = [
            data.read_text() for data in source.parent.glob(f"{source.stem}.*.in")
        ]
        for options in [[], ["--ranks=3"], ["--batch-items=4"]]:
            yield source, options, inputs * 3
    for seed in range(20):
        case = random_skeletons.generate(seed, False)
        source = Path(f"random.{case.suffix}")
        source.write_text(case.text)
        yield source, [], [case.make_input() for _ in range(3)]
    source = Path("batch.cll")
    source.write_text("void main() { for (i from 0 to in()) out(i * i); }")
    yield source, ["--batch"], ["".join(f"{k % 9}\n" for k in range(20_000))]


runtime = build_runtime()
runs = 0
for source, options, inputs in find_jobs():
    compile_it = ["espalier", "compile", source, "--target=native", "--emit=llvm"]
    code = run(*compile_it, *options, "-o", "-")
    code = run("mlir-translate", "--mlir-to-llvmir", text=code)
    mark = ["-passes=forceattrs", "-force-attribute=sanitize_thread"]
    run("opt", *mark, "-o", "program.bc", text=code)
    run(*sanitize, "program.bc", *runtime, "-o", "program")
    for numbers in inputs:
        # A report makes the exit status 66.
        run("./program", "--threads=4", text=numbers)
        runs += 1
print(runs, "runs had no race")
