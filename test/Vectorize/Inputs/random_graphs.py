"""Checks seeded floating-point graphs with regular parts against the interpreter.

Usage: random_graphs.py FOLDER FIRST_SEED COUNT ESPALIER_FLAG...
"""

import random
import subprocess
import sys
from pathlib import Path


class Graph:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.type = self.random.choice(["f64", "f64", "f32"])
        self.size = self.random.choice([3, 5, 8, 13, 30, 130])
        self.lines, self.count = [], 0
        state = [self.emit("dataflow.read") for _ in range(self.size)]
        self.invariants = state[:2]
        shape = self.random.choice([self.counted, self.tested_last, self.unrolled])
        for value in shape(state):
            self.lines.append(f"dataflow.write {value} : {self.type}")
        self.text = "\n".join(["func.func @main() {", *self.lines, "return }"])

    def names(self, count):
        self.count += count
        return [f"%v{self.count - index}" for index in range(count)]

    def emit(self, op, kind=None):
        (name,) = self.names(1)
        self.lines.append(f"{name} = {op} : {kind or self.type}")
        return name

    def constant(self, chooser):
        return self.emit(f"arith.constant {chooser.uniform(0.3, 0.9):.3f}")

    def step(self, state, seed):
        """Layers of like ops, with the odd exception. A seed fixes the wiring."""
        chooser, layers = random.Random(seed), [state]
        for _ in range(chooser.randrange(2, 7)):
            op = chooser.choice(["addf", "subf", "mulf", "divf", "sqrt"])
            other, shift = chooser.choice(layers), chooser.choice([0, 0, 1, 4])
            layer = []
            for index, value in enumerate(layers[-1]):
                second = other[(index + shift) % len(other)]
                odd = chooser.random()
                if odd < 0.04:
                    layer.append(chooser.choice([value, second, *self.invariants]))
                elif odd < 0.08:
                    layer.append(self.emit(f"arith.minimumf {value}, {second}"))
                elif op == "sqrt":
                    layer.append(
                        self.emit(f"math.sqrt {self.emit(f'math.absf {value}')}")
                    )
                elif op in ("mulf", "divf"):
                    factor = self.constant(self.random if odd < 0.2 else chooser)
                    layer.append(self.emit(f"arith.{op} {value}, {factor}"))
                else:
                    first, second = (second, value) if odd < 0.3 else (value, second)
                    layer.append(self.emit(f"arith.{op} {first}, {second}"))
            layers.append(layer)
        # Part of the state is a history of other parts.
        kept = chooser.randrange(len(state) // 2 + 1)
        return layers[-1][kept:] + state[len(state) - kept :][::-1][:kept]

    def counted(self, state):
        carried, results = self.names(len(state)), self.names(len(state))
        types = ", ".join([self.type] * len(state))
        zero, one = (self.emit(f"arith.constant {n}", "i32") for n in (0, 1))
        steps = self.emit("dataflow.read", "i32")
        pairs = ", ".join(f"{x} = {y}" for x, y in zip(carried, state))
        self.lines.append(
            f"{', '.join(results)} = scf.for %i = {zero} to {steps} step {one} "
            f"iter_args({pairs}) -> ({types}) : i32 {{"
        )
        state = self.step(carried, self.random.random())
        self.random.choice([list, self.random.shuffle])(state)
        self.lines.append(f"scf.yield {', '.join(state)} : {types} }}")
        return results

    def tested_last(self, state):
        carried, results, passed = (self.names(len(state) + 1) for _ in range(3))
        types = ", ".join([self.type] * len(state) + ["i32"])
        one, steps = (
            self.emit("arith.constant 1", "i32"),
            self.emit("dataflow.read", "i32"),
        )
        pairs = ", ".join(f"{x} = {y}" for x, y in zip(carried, [*state, steps]))
        self.lines.append(
            f"{', '.join(results)} = scf.while ({pairs}) : ({types}) -> ({types}) {{"
        )
        state = self.step(carried[:-1], self.random.random())
        left = self.emit(f"arith.subi {carried[-1]}, {one}", "i32")
        more = self.emit(f"arith.cmpi sge, {left}, {one}", "i32")
        head = ", ".join(f"{x}: {t}" for x, t in zip(passed, types.split(", ")))
        self.lines.append(
            f"scf.condition({more}) {', '.join([*state, left])} : {types} }} do {{\n"
            f"^body({head}): scf.yield {', '.join(passed)} : {types} }}"
        )
        return results[:-1]

    def unrolled(self, state):
        self.emit("dataflow.read", "i32")
        seed, history = self.random.random(), []
        for _ in range(self.random.choice([2, 1500 // self.size])):
            state = self.step(state, seed)
            history.append(state[0])
        return state + history[-self.random.choice([1, 5, 100]) :]

    def input(self):
        numbers = [f"{self.random.uniform(-2, 2):.3f}" for _ in range(self.size)]
        return " ".join([*numbers, str(self.random.randrange(5))])


def main(folder, first, count, *flags):
    Path(folder).mkdir(exist_ok=True)
    failures = []
    for seed in range(int(first), int(first) + int(count)):
        graph, path = Graph(seed), Path(folder, f"{seed}.mlir")
        path.write_text(graph.text)
        lines = [graph.input() for _ in range(7 if "--batch" in flags else 1)]
        path.with_suffix(".in").write_text("\n".join(lines))
        given = f"--input={path.with_suffix('.in')}"
        command = ["espalier", "run", path, given, "--target=native", "--check", *flags]
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            failures.append(str(path))
    return f"wrong: {' '.join(failures)}" if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
