"""Random Chlorophyll programs, with random annotations."""

import random

from case import Case

EXTREMES = [0, 1, -1, 2, 255, 65535, 131071, -131072]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.scalars = [f"v{i}" for i in range(self.random.randint(2, 6))]
        self.arrays = {
            f"t{i}": self.random.choice([2, 4, 8, 16, 64, 128, 256])
            for i in range(seed % 3)
        }
        self.annotated = seed % 4 == 0
        self.functions = []
        self.counters = []
        self.loops = 0

    def number(self):
        if self.random.random() < 0.3:
            return self.random.choice(EXTREMES)
        return self.random.randint(-300, 300)

    def place(self):
        if self.annotated and self.random.random() < 0.25:
            return f"@{self.random.randrange(8)}"
        return ""

    def element(self, depth):
        name, length = self.random.choice(list(self.arrays.items()))
        return f"{name}[{self.expression(depth)} & {length - 1}]"

    def expression(self, depth):
        pick = self.random.random()
        if depth == 0 or pick < 0.15:
            if self.random.random() < 0.25:
                return f"({self.number()})"
            return self.random.choice(self.scalars + self.counters)
        if pick < 0.25 and self.arrays:
            return self.element(depth - 1)
        left, right = self.expression(depth - 1), self.expression(depth - 1)
        if self.functions and self.random.random() < 0.2:
            return f"{self.random.choice(self.functions)}({left}, {right})"
        if pick < 0.35:
            amount = self.random.choice([f"({right} & 15)", self.random.randrange(18)])
            return f"({left} {self.random.choice(['<<', '>>'])} {amount})"
        if pick < 0.39:
            return f"({left} {self.random.choice('/%')} (({right} & 1023) + 1))"
        if pick < 0.44:
            return f"({self.random.choice('-~!')}{left})"
        if pick < 0.48:
            return f"({self.condition()} ? {left} : {right})"
        if pick < 0.52:
            return self.condition()
        operator = self.random.choice([*"++--&|^*", "*/16", "*/17"])
        return f"({left} {operator} {right})"

    def condition(self):
        operator = self.random.choice(["<", "<=", ">", ">=", "==", "!=", "&&", "||"])
        return f"({self.expression(1)} {operator} {self.expression(1)})"

    def loop(self, depth):
        self.loops += 1
        name, limit = f"i{self.loops}", self.random.choice(self.scalars)
        self.counters.append(name)
        body = self.block(depth - 1)
        self.counters.pop()
        if self.random.random() < 0.6:
            return f"for ({name} from 0 to {self.random.randint(1, 5)}) {{\n{body}}}"
        return f"int {name} = {limit} & 3;\nwhile ({name} > 0) {{\n{body}{name}--;\n}}"

    def statement(self, depth):
        pick, scalar = self.random.random(), self.random.choice(self.scalars)
        if depth > 0 and pick < 0.15:
            return self.loop(depth)
        if depth > 0 and pick < 0.3:
            arms = self.block(depth - 1), self.block(depth - 1)
            return f"if {self.condition()} {{\n{arms[0]}}} else {{\n{arms[1]}}}"
        if pick < 0.42 and self.arrays:
            return f"{self.element(1)} = {self.expression(2)};"
        if pick < 0.55:
            return f"out({self.expression(2)});"
        return f"{scalar} = {self.expression(2)};"

    def block(self, depth, most=3):
        count = self.random.randint(1, most)
        return "".join(f"{self.statement(depth)}\n" for _ in range(count))

    def function(self, name):
        outer, self.scalars = self.scalars, ["p", "q"]
        body = f"{self.block(1, most=2)}return {self.expression(2)};"
        self.scalars = outer
        self.functions.append(name)
        # An actor is never inlined.
        actor = f"actor* {name};\n" if self.random.random() < 0.6 else ""
        return f"{actor}int {name}(int{self.place()} p, int q) {{\n{body}\n}}\n"

    def layout(self, length):
        if self.random.random() < 0.7:
            return ""
        return f"[{self.random.randint(length // 4 + 1, length)}]"

    def sweep(self, name, length):
        first = self.random.randrange(length // 2)
        index = self.random.choice(["k", f"k - {first}", f"{length - 1} - k"])
        body = f"v0 += {name}[{index}];\n{name}[k] ^= v1;\n"
        return f"for (k from {first} to {length}) {{\n{body}}}\n"

    def program(self):
        text = ""
        for name, length in self.arrays.items():
            contents = ", ".join(str(self.number()) for _ in range(length))
            text += f"int{self.layout(length)} {name}[{length}] = {{{contents}}};\n"
        text += "".join(self.function(f"f{i}") for i in range(self.random.randrange(3)))
        text += "void main() {\n"
        text += "".join(f"int{self.place()} {name};\n" for name in self.scalars)
        text += "for (round from 0 to 4) {\n"
        text += "".join(f"{name} = {name} ^ in();\n" for name in self.scalars)
        text += self.block(2, most=5)
        for name, length in self.arrays.items():
            if self.random.random() < 0.5:
                text += self.sweep(name, length)
        text += "".join(f"out({name});\n" for name in self.scalars)
        return text + "}\n}\n"

    def input(self):
        return " ".join(str(self.number()) for _ in range(4 * len(self.scalars)))


def generate(seed, is_for_mesh):
    generator = Generator(seed)
    targets = ["ga144", "toolkit", "native", "mpi"]
    return Case("cll", generator.program(), generator.input, targets)
