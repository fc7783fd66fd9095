"""Random MLIR programs, and their meaning by stock mlir-runner."""

import random
import re
import struct
from contextlib import contextmanager
from pathlib import Path

from case import Case, compare, execute

WIDTHS = {"i1": 1, "i8": 8, "i18": 18, "i32": 32, "i47": 47, "i64": 64}
INTEGERS = [*WIDTHS][1:]
FLOATS = {"f16": "i16", "f32": "i32", "f64": "i64"}
TYPES = [*WIDTHS, *FLOATS]
BINARY = "addi subi muli andi ori xori minsi maxsi minui maxui".split()
DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi".split()
COMPARISONS = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_BINARY = "addf subf mulf divf addf mulf remf minimumf maximumf".split()
FLOAT_UNARY = "arith.negf math.absf math.sqrt math.roundeven math.floor".split()
FLOAT_COMPARISONS = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
EDGES = ["0.0", "-0.0", "1.0", "0.5", "6.0e4", "1.0e-7", "-2.5"]


class Program:
    """One for a mesh is short, and has no floats, recursion or dynamic shapes."""

    def __init__(self, seed, is_for_mesh):
        self.random = random.Random(seed)
        self.is_for_mesh = is_for_mesh
        self.integers = INTEGERS[:3] if is_for_mesh else INTEGERS
        self.types = ["i1", *self.integers] if is_for_mesh else TYPES
        self.lines, self.values, self.arrays, self.functions = [], [], [], []
        self.names = self.depth = 0
        self.inputs = self.types * (1 if is_for_mesh else 2)
        for number in range(0 if is_for_mesh else 2):
            self.function(f"@f{number}")
        self.lines.append("func.func @main() {")
        with self.scope():
            for kind in self.inputs:
                self.keep(self.op(f"dataflow.read : {kind}"), kind)
            self.allocate()
            self.statements(6 if is_for_mesh else 30)
            for value, kind in self.values[len(self.inputs) :]:
                self.lines.append(f"dataflow.write {value} : {kind}")
        self.lines += ["return", "}"]

    def input(self):
        return " ".join(map(self.literal, self.inputs))

    def name(self):
        self.names += 1
        return f"%v{self.names}"

    def op(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def keep(self, value, kind):
        self.values.append((value, kind))
        return value

    @contextmanager
    def scope(self, *arguments):
        saved = self.values, self.arrays
        self.values, self.arrays = [*self.values, *arguments], [*self.arrays]
        self.depth += 1
        yield
        self.depth -= 1
        self.values, self.arrays = saved

    def literal(self, kind):
        if kind in FLOATS:
            usual = f"{self.random.uniform(-9, 9):.9f}"
            return self.random.choice([usual] * 20 + EDGES)
        if kind == "i1":
            return str(self.random.randrange(2))
        half = 1 << WIDTHS[kind] - 1
        small, any_ = self.random.randint(-4, 9), self.random.randrange(-half, half)
        return str(self.random.choice([small, small, any_, any_, -half, half - 1]))

    def constant(self, value, kind):
        return self.op(f"arith.constant {value} : {kind}")

    def pick(self, kind):
        known = [value for value, other in self.values if other == kind]
        if known and self.random.random() < 0.85:
            return self.random.choice(known[-5:])
        return self.constant(self.literal(kind), kind)

    def below(self, limit):
        wide = self.op(f"arith.index_cast {self.pick('i32')} : i32 to index")
        return self.op(f"arith.remui {wide}, {limit} : index")

    def small(self, limit):
        return self.below(self.constant(limit, "index"))

    def integer(self):
        kind, choose = self.random.choice(self.integers), self.random.choice
        a, b = self.pick(kind), self.pick(kind)
        way = self.random.randrange(9)
        if way == 0:
            b = self.op(f"arith.maxui {b}, {self.constant(1, kind)} : {kind}")
            text = f"arith.{choose(DIVISIONS)} {a}, {b}"
        elif way == 1:
            b = self.op(
                f"arith.remui {b}, {self.constant(WIDTHS[kind], kind)} : {kind}"
            )
            text = f"arith.{choose(['shli', 'shrsi', 'shrui'])} {a}, {b}"
        elif way == 2:
            text = f"math.{choose(['ctpop', 'ctlz', 'cttz', 'absi'])} {a}"
        elif way == 3:
            low, high = self.keep(self.name(), kind), self.keep(self.name(), kind)
            product = f"arith.mul{choose('su')}i_extended"
            self.lines.append(f"{low}, {high} = {product} {a}, {b} : {kind}")
            return
        elif way == 4:
            self.keep(
                self.op(f"arith.cmpi {choose(COMPARISONS)}, {a}, {b} : {kind}"), "i1"
            )
            return
        elif way == 5:
            kind = choose(["i1", *self.integers])
            text = f"arith.{choose(BINARY)} {self.pick(kind)}, {self.pick(kind)}"
        else:
            text = f"arith.{choose(BINARY[:6])} {a}, {b}"
        self.keep(self.op(f"{text} : {kind}"), kind)

    def real(self):
        if self.is_for_mesh:
            return self.integer()
        kind, choose = self.random.choice([*FLOATS]), self.random.choice
        a, b = self.pick(kind), self.pick(kind)
        compare = f"arith.cmpf {choose(FLOAT_COMPARISONS)}, {a}, {b}"
        binary = f"arith.{choose(FLOAT_BINARY)} {a}, {b}"
        text = choose([binary, binary, compare, f"{choose(FLOAT_UNARY)} {a}"])
        self.keep(self.op(f"{text} : {kind}"), "i1" if text == compare else kind)

    def convert(self):
        source, target = self.random.sample(self.types, 2)
        value, sign = self.pick(source), self.random.choice("su")
        grows = TYPES.index(source) < TYPES.index(target)
        if source in FLOATS and target in WIDTHS:
            # Neither NaN nor a number out of range has a defined integer.
            low, high = self.constant("0.0", source), self.constant("99.0", source)
            value = self.op(f"arith.maxnumf {value}, {low} : {source}")
            value = self.op(f"arith.minnumf {value}, {high} : {source}")
            value = self.op(f"math.absf {value} : {source}")
            cast, target = f"fpto{sign}i", self.random.choice(self.integers)
            if self.random.randrange(2) and source != "f16":
                cast, target = "bitcast", FLOATS[source]
        elif source in FLOATS:
            cast = "extf" if grows else "truncf"
        elif FLOATS.get(target) == source and self.random.randrange(2):
            cast = "bitcast"
        elif target in FLOATS:
            cast = f"{sign}itofp"
        else:
            cast = f"ext{sign}i" if grows else "trunci"
        self.keep(self.op(f"arith.{cast} {value} : {source} to {target}"), target)

    def select(self):
        kind = self.random.choice(self.types)
        operands = f"{self.pick('i1')}, {self.pick(kind)}, {self.pick(kind)}"
        self.keep(self.op(f"arith.select {operands} : {kind}"), kind)

    def allocate(self):
        kind, one = self.random.choice(self.types), self.constant(1, "index")
        dynamic = not self.is_for_mesh and self.random.randrange(2)
        size = self.op(
            f"arith.addi {self.small(40) if dynamic else one}, {one} : index"
        )
        shape = f"memref<{'?' if dynamic else 2}x{kind}>"
        array = self.op(f"memref.alloc({size if dynamic else ''}) : {shape}")
        self.arrays.append((array, shape, kind))
        self.sweep(self.arrays[-1], filled=False)

    def size(self, array, shape):
        return self.op(f"memref.dim {array}, {self.constant(0, 'index')} : {shape}")

    def sweep(self, chosen=None, filled=True):
        array, shape, kind = chosen or self.random.choice(self.arrays)
        zero, one, index = (
            self.constant(0, "index"),
            self.constant(1, "index"),
            self.name(),
        )
        size = self.size(array, shape)
        self.lines.append(f"scf.for {index} = {zero} to {size} step {one} {{")
        with self.scope():
            self.keep(self.op(f"arith.index_cast {index} : index to i32"), "i32")
            if filled:
                self.keep(self.op(f"memref.load {array}[{index}] : {shape}"), kind)
            for _ in range(3):
                self.random.choice([self.integer, self.real, self.convert])()
            self.lines.append(
                f"memref.store {self.pick(kind)}, {array}[{index}] : {shape}"
            )
        self.lines.append("}")

    def access(self):
        array, shape, kind = self.random.choice(self.arrays)
        place = f"{array}[{self.below(self.size(array, shape))}] : {shape}"
        if self.random.randrange(2):
            self.keep(self.op(f"memref.load {place}"), kind)
        else:
            self.lines.append(f"memref.store {self.pick(kind)}, {place}")

    def choose_array(self):
        array, shape, kind = self.random.choice(self.arrays)
        other = self.random.choice([a for a, s, _ in self.arrays if s == shape])
        chosen = self.op(f"arith.select {self.pick('i1')}, {array}, {other} : {shape}")
        self.arrays.append((chosen, shape, kind))

    def results(self, kinds, text):
        names = [self.name() for _ in kinds]
        self.lines.append(f"{', '.join(names)} = {text}")
        return [*zip(names, kinds)]

    def body(self, kinds, *arguments, extra=()):
        with self.scope(*arguments):
            self.statements(self.random.choice([0, 1, 3, 6]))
            values = [*(self.pick(kind) for kind in kinds), *(v for v, _ in extra)]
            all_kinds = [*kinds, *(kind for _, kind in extra)]
            self.lines.append(f"scf.yield {', '.join(values)} : {', '.join(all_kinds)}")

    def kinds(self):
        return self.random.choices(
            self.random.sample(self.types, 2), k=self.random.randint(1, 3)
        )

    def branch(self):
        kinds = self.kinds()
        results = self.results(
            kinds, f"scf.if {self.pick('i1')} -> ({', '.join(kinds)}) {{"
        )
        self.body(kinds)
        self.lines.append("} else {")
        self.body(kinds)
        self.lines.append("}")
        self.values += results

    def carry(self, kinds):
        carried = [(self.name(), kind) for kind in kinds]
        return carried, ", ".join(
            f"{name} = {self.pick(kind)}" for name, kind in carried
        )

    def counted_loop(self):
        kinds, index = self.kinds(), self.name()
        carried, starts = self.carry(kinds)
        lower, upper = self.small(3), self.small(40 if self.depth == 1 else 5)
        step = self.constant(self.random.choice([1, 1, 3]), "index")
        head = f"scf.for {index} = {lower} to {upper} step {step} iter_args({starts})"
        results = self.results(kinds, f"{head} -> ({', '.join(kinds)}) {{")
        counter = self.op(f"arith.index_cast {index} : index to i18")
        self.body(kinds, *carried, (counter, "i18"))
        self.lines.append("}")
        self.values += results

    def while_loop(self):
        kinds, count, left = self.kinds(), self.name(), self.name()
        carried, starts = self.carry(kinds)
        zero, one = self.constant(0, "index"), self.constant(1, "index")
        listed = ", ".join([*kinds, "index"])
        head = f"scf.while ({starts}, {count} = {self.small(6)}) : ({listed}) -> ({listed}) {{"
        results = self.results([*kinds, "index"], head)
        with self.scope(*carried):
            self.statements(self.random.choice([0, 0, 1, 5]))
            again = self.op(f"arith.cmpi sgt, {count}, {zero} : index")
            values = ", ".join([*(self.pick(kind) for kind in kinds), count])
            self.lines.append(f"scf.condition({again}) {values} : {listed}")
        received = [(self.name(), kind) for kind in kinds]
        declared = ", ".join(f"{name}: {kind}" for name, kind in received)
        self.lines.append(f"}} do {{\n^bb0({declared}, {left}: index):")
        fewer = self.op(f"arith.subi {left}, {one} : index")
        self.body(kinds, *received, extra=[(fewer, "index")])
        self.lines.append("}")
        self.values += results[:-1]

    def call(self, function=None, depth=None):
        name, kinds = function or self.random.choice(self.functions)
        arguments = ", ".join([depth or self.small(4), *map(self.pick, kinds)])
        signature = f"(index, {', '.join(kinds)}) -> ({', '.join(kinds)})"
        self.values += self.results(
            kinds, f"func.call {name}({arguments}) : {signature}"
        )

    def function(self, name):
        kinds, depth = self.kinds(), self.name()
        arguments, listed = [(self.name(), kind) for kind in kinds], ", ".join(kinds)
        declared = ", ".join(f"{value}: {kind}" for value, kind in arguments)
        self.lines.append(
            f"func.func private {name}({depth}: index, {declared}) -> ({listed}) {{"
        )
        with self.scope(*arguments):
            self.statements(4)
            zero, one = self.constant(0, "index"), self.constant(1, "index")
            deeper = self.op(f"arith.cmpi ne, {depth}, {zero} : index")
            results = self.results(kinds, f"scf.if {deeper} -> ({listed}) {{")
            with self.scope():
                for _ in range(self.random.randint(1, 2)):
                    self.call(
                        (name, kinds), self.op(f"arith.subi {depth}, {one} : index")
                    )
                self.body(kinds)
            self.lines.append("} else {")
            self.body(kinds)
            self.lines += [
                "}",
                f"return {', '.join(v for v, _ in results)} : {listed}",
                "}",
            ]
        self.functions.append((name, kinds))

    def statements(self, count):
        for _ in range(count):
            ways = (
                [self.integer] * 5
                + [self.real] * 3
                + [self.convert] * 3
                + [self.select]
            )
            if self.arrays:
                ways += [self.access] * 4 + [self.choose_array] * (not self.is_for_mesh)
            if self.depth < 3:
                ways += [self.branch] * 2 + [
                    self.counted_loop,
                    self.while_loop,
                    self.allocate,
                ]
                ways += [self.sweep] * bool(self.arrays)
            if self.functions and self.depth == 1:
                ways.append(self.call)
            self.random.choice(ways)()


LOWERING = """--arith-expand --convert-scf-to-cf --convert-vector-to-llvm
    --convert-to-llvm --reconcile-unrealized-casts""".split()
FLOAT_CODES = {"f16": "e", "f32": "f", "f64": "d"}


def judge_by_runner(text, numbers, printed):
    """Reads become constants, and writes print bits after the number of their type."""
    inputs = iter(numbers.split())

    def write(match):
        value, kind = match.groups()
        bits = f"%bits{match.start()}"
        cast = f"bitcast {value} : {kind} to {FLOATS[kind]}" if kind in FLOATS else None
        return "\n".join(
            [
                f"{bits}_type = arith.constant {TYPES.index(kind)} : i32",
                f"vector.print {bits}_type : i32",
                f"{bits} = arith.{cast}" if cast else "",
                f"vector.print {bits if cast else value} : {FLOATS.get(kind, kind)}",
            ]
        )

    text = re.sub("dataflow.read", lambda _: f"arith.constant {next(inputs)}", text)
    text = re.sub(r"dataflow.write (\S+) : (\w+)", write, text)
    lowered = execute(["mlir-opt-22", *LOWERING], text)
    folder = execute(["llvm-config-22", "--libdir"]).stdout.strip()
    library = Path(folder, "libmlir_c_runner_utils.so")
    command = [
        "mlir-runner-22",
        "--entry-point-result=void",
        f"--shared-libs={library}",
    ]
    done = execute(command, lowered.stdout)
    if lowered.returncode or done.returncode:
        return f"the judge fails: {lowered.stderr}{done.stderr}"

    words, expected, rounded = [*map(int, done.stdout.split())], [], [*printed]
    for index, (kind, bits) in enumerate(zip(words[::2], words[1::2])):
        if code := FLOAT_CODES.get(TYPES[kind]):
            raw = bits.to_bytes(struct.calcsize(code), "little", signed=True)
            [bits] = struct.unpack(code, raw)
            if index < len(printed):
                [rounded[index]] = struct.unpack(
                    code, struct.pack(code, printed[index])
                )
        expected.append(bits)
    return compare(rounded, expected, "mlir-runner")


def generate(seed, is_for_mesh):
    program = Program(seed, is_for_mesh)
    targets = ["ga144"] * is_for_mesh + ["toolkit", "native", "mpi"]
    text = "\n".join(program.lines) + "\n"
    return Case("mlir", text, program.input, targets, judge_by_runner)
