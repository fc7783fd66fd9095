"""Random skeletons, and their sequential meaning, computed apart from Espalier.

For a mesh, trees are smaller, and items are words or of fixed size.
"""

import random
from collections import namedtuple

from case import Case

MODULUS = 1009
# An item is a tuple of numbers, or of one list. `length` is None for numbers.
Shape = namedtuple("Shape", "count length")
NUMBER = Shape(1, None)
# `start(given)` makes a fresh copy of the skeleton, as a function of an item.
Tree = namedtuple("Tree", "text shape start")

PRELUDE = """
memref.global "private" @tally : memref<2xi64> = dense<[3, 4]>
func.func private @mix(%a: i64, %b: i64) -> i64 {
  %factor = arith.constant 7 : i64
  %modulus = arith.constant MODULUS : i64
  %scaled = arith.muli %a, %factor : i64
  %sum = arith.addi %scaled, %b : i64
  %result = arith.remsi %sum, %modulus : i64
  return %result : i64
}
func.func private @fill(%array: memref<?xi64>, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %array, %c0 : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.index_cast %i : index to i64
    %y = func.call @mix(%x, %j) : (i64, i64) -> i64
    memref.store %y, %array[%i] : memref<?xi64>
  }
  return
}
func.func private @count(%n: i64, %i: i64) -> (i64, i1, i64) {
  %one = arith.constant 1 : i64
  %next = arith.addi %i, %one : i64
  %more = arith.cmpi slt, %i, %n : i64
  return %next, %more, %i : i64, i1, i64
}
func.func private @show(%x: i64) {
  dataflow.write %x : i64
  return
}
func.func private @offset(%k: i64, %x: i64) -> i64 {
  %y = func.call @mix(%x, %k) : (i64, i64) -> i64
  return %y : i64
}
func.func private @remember(%s: i64, %x: i64) -> (i64, i64) {
  %y = func.call @mix(%s, %x) : (i64, i64) -> i64
  return %y, %y : i64, i64
}
func.func private @note(%table: memref<2xi64>, %x: i64) -> i64 {
  %c1 = arith.constant 1 : index
  %s = memref.load %table[%c1] : memref<2xi64>
  %y = func.call @mix(%s, %x) : (i64, i64) -> i64
  memref.store %y, %table[%c1] : memref<2xi64>
  return %y : i64
}
func.func private @note_globally(%x: i64) -> i64 {
  %table = memref.get_global @tally : memref<2xi64>
  %y = func.call @note(%table, %x) : (memref<2xi64>, i64) -> i64
  return %y : i64
}
func.func private @look_up(%x: i64) -> i64 {
  %c1 = arith.constant 1 : index
  %table = memref.get_global @tally : memref<2xi64>
  %s = memref.load %table[%c1] : memref<2xi64>
  %y = func.call @mix(%s, %x) : (i64, i64) -> i64
  return %y : i64
}
func.func private @pair(%x: i64) -> (i64, i64) {
  %y = func.call @mix(%x, %x) : (i64, i64) -> i64
  return %x, %y : i64, i64
}
func.func private @vary(%x: i64) -> memref<?xi64> {
  %six = arith.constant 6 : i64
  %rest = arith.remsi %x, %six : i64
  %n = arith.index_cast %rest : i64 to index
  %array = memref.alloc(%n) : memref<?xi64>
  func.call @fill(%array, %x) : (memref<?xi64>, i64) -> ()
  return %array : memref<?xi64>
}
func.func private @five(%x: i64) -> memref<5xi64> {
  %array = memref.alloc() : memref<5xi64>
  %view = memref.cast %array : memref<5xi64> to memref<?xi64>
  func.call @fill(%view, %x) : (memref<?xi64>, i64) -> ()
  return %array : memref<5xi64>
}
func.func private @lend(%table: memref<2xi64>, %x: i64) -> memref<2xi64> {
  %c0 = arith.constant 0 : index
  memref.store %x, %table[%c0] : memref<2xi64>
  return %table : memref<2xi64>
}
func.func private @double(%array: memref<?xi64>) -> memref<?xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %array, %c0 : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %array[%i] : memref<?xi64>
    %y = arith.addi %x, %x : i64
    memref.store %y, %array[%i] : memref<?xi64>
  }
  return %array : memref<?xi64>
}
""".replace("MODULUS", str(MODULUS))


def mix(a, b):
    return (a * 7 + b) % MODULUS


def fold_in_pairs(values, workers):
    stretch = max(1, -(-len(values) // workers))
    parts = []
    for begin in range(0, len(values), stretch):
        parts.append(values[begin])
        for value in values[begin + 1 : begin + stretch]:
            parts[-1] = mix(parts[-1], value)
    while len(parts) > 1:
        pairs = [mix(a, b) for a, b in zip(parts[::2], parts[1::2])]
        parts = pairs + parts[2 * len(pairs) :]
    return mix(0, parts[0]) if parts else 0


def nest(head, *parts):
    return "\n".join([f"skeleton.{head} {{", *parts, "}"])


def pure(text, shape, function):
    return Tree(text, shape, lambda given: lambda *item: function(given, *item))


def stateful(text, first):
    def start(given):
        state = first(given)

        def step(x):
            nonlocal state
            state = mix(state, x)
            return (state,)

        return step

    return Tree(text, NUMBER, start)


def pipe(trees):
    def start(given):
        steps = [tree.start(given) for tree in trees]

        def run(*item):
            for step in steps:
                item = step(*item)
            return item

        return run

    return Tree(nest("pipe", *(tree.text for tree in trees)), trees[-1].shape, start)


class Generator:
    def __init__(self, seed, is_for_mesh):
        self.is_for_mesh = is_for_mesh
        self.random = random.Random(seed)
        self.is_ordered = True

    def stage(self, shape, may_keep_state):
        seq = "skeleton.seq @"
        if shape.count == 2:
            return pure(seq + "mix", NUMBER, lambda _, a, b: (mix(a, b),))
        if shape.length:
            workers = self.random.randint(1, 3 if self.is_for_mesh else 7)
            text = f"skeleton.reduce {workers} @mix init(%zero : i64)"
            return pure(text, NUMBER, lambda _, a: (fold_in_pairs(a, workers),))
        given, table = " with(%k : i64)", " with(%table : memref<2xi64>)"
        choices = [
            pure(seq + "offset" + given, NUMBER, lambda k, x: (mix(x, k),)),
            pure(seq + "look_up", NUMBER, lambda k, x: (mix(k, x),)),
            pure(seq + "pair", Shape(2, None), lambda _, x: (x, mix(x, x))),
            pure(seq + "lend" + table, Shape(1, 2), lambda k, x: ([x, k],)),
            pure(
                seq + "five", Shape(1, 5), lambda _, x: ([mix(x, i) for i in range(5)],)
            ),
            pure(
                seq + "vary",
                Shape(1, "?"),
                lambda _, x: ([mix(x, i) for i in range(x % 6)],),
            ),
        ]
        if self.is_for_mesh:
            choices = [tree for tree in choices if tree.shape.length != "?"]
        if may_keep_state and self.is_ordered:
            choices += [
                stateful(seq + "remember state(%k : i64)", lambda k: k),
                stateful(seq + "note" + table, lambda k: k),
                stateful(seq + "note_globally", lambda k: k),
            ]
        return self.random.choice(choices)

    def step(self, shape, depth, is_outermost):
        kind = self.random.random()
        most = 3 if self.is_for_mesh else 5
        workers = self.random.randint(1, most if is_outermost else 2)
        if depth and kind < 0.35:
            is_ordered = self.random.random() < 0.6
            body = self.lane(shape, depth - 1, False, to_number=False)
            self.is_ordered &= is_ordered or not is_outermost
            head = f"farm {workers} {'ordered' * is_ordered}"
            return body._replace(text=nest(head, body.text))
        if shape.length and depth and kind < 0.7:
            body = self.lane(NUMBER, depth - 1, False, to_number=True)
            return pure(
                nest(f"map {workers}", body.text),
                shape,
                lambda k, a: ([body.start(k)(x)[0] for x in a],),
            )
        if shape.length and kind < 0.8 and not self.is_for_mesh:
            text = "skeleton.seq @double"
            return pure(text, Shape(1, "?"), lambda _, a: ([2 * x for x in a],))
        return self.stage(shape, is_outermost)

    def lane(self, shape, depth, is_outermost, to_number):
        trees = []
        most = 4 if is_outermost and not self.is_for_mesh else 2
        for _ in range(self.random.randint(1, most)):
            trees.append(self.step(shape, depth, is_outermost))
            shape = trees[-1].shape
        if to_number and shape != NUMBER:
            trees.append(self.stage(shape, False))
        return pipe(trees)

    def run(self):
        """Returns a run, and what it prints for n items and the value k."""
        count = self.random.choice([1, 1, 2])
        lanes = []
        for _ in range(count):
            was_ordered, self.is_ordered = self.is_ordered, True
            lanes.append(self.lane(NUMBER, 2, True, to_number=True))
            self.is_ordered &= was_ordered and count == 1
        parts = [
            ["skeleton.seq source @count with(%n : i64) state(%zero : i64)"] * count,
            [lane.text for lane in lanes],
            ["skeleton.seq @show"] * count,
        ]
        text = "\n".join(nest("pardo", *part) for part in parts)

        def meaning(n, k):
            steps = [lane.start(k) for lane in lanes]
            return [step(x)[0] for step in steps for x in range(n)]

        return nest("run", nest("pipe", text)), meaning

    def program(self):
        """Returns a program, and the groups of lines that it prints in turn."""
        runs = [self.run() for _ in range(self.random.choice([1, 1, 1, 2]))]
        rounds = self.random.choice([1, 1, 1, 2])
        reports = self.random.random() < 0.5
        body = "\n".join(text for text, _ in runs)
        if reports:
            body += """
              %kept = memref.load %table[%c1] : memref<2xi64>
              %same = func.call @look_up(%kept) : (i64) -> i64
              dataflow.write %same : i64"""
        if rounds > 1:
            body = f"scf.for %round = %c0 to %c2 step %c1 {{\n{body}\n}}"
        text = f"""{PRELUDE}
            func.func @main(%n: i64, %k: i64) {{
              %zero = arith.constant 0 : i64
              %c0 = arith.constant 0 : index
              %c1 = arith.constant 1 : index
              %c2 = arith.constant 2 : index
              %tally = memref.get_global @tally : memref<2xi64>
              %table = memref.alloc() : memref<2xi64>
              memref.store %k, %tally[%c1] : memref<2xi64>
              memref.store %k, %table[%c0] : memref<2xi64>
              memref.store %k, %table[%c1] : memref<2xi64>
              dataflow.write %n : i64
              {body}
              return
            }}"""

        def meaning(n, k):
            groups = [run(n, k) for _, run in runs] + [[mix(k, k)]] * reports
            return [[n]] + groups * rounds

        return text.replace("i64", "i18") if self.is_for_mesh else text, meaning


def agrees(printed, groups, is_ordered):
    arrange = list if is_ordered else sorted
    for group in groups:
        if arrange(printed[: len(group)]) != arrange(group):
            return False
        printed = printed[len(group) :]
    return not printed


def generate(seed, is_for_mesh):
    generator = Generator(seed, is_for_mesh)
    text, meaning = generator.program()

    def make_input():
        return f"{generator.random.choice([0, 1, 13, 40])} {seed % 100}"

    def judge(_, numbers, printed):
        groups = meaning(*map(int, numbers.split()))
        if agrees(printed, groups, generator.is_ordered):
            return None
        return f"the output is {printed}, but the skeleton means {groups}"

    targets = ["ga144"] * is_for_mesh + ["toolkit", "native", "mpi"]
    return Case("mlir", text, make_input, targets, judge, judge_reads_text=False)
