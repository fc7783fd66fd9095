"""Random Scheme programs, and their meaning by MIT Scheme.

Integers and flonums are kept apart, and integers small, since that is where Espalier
promises MIT's results.
"""

import random
import shutil
import tempfile
from contextlib import contextmanager

from case import Case, compare, execute

PRELUDE = """(define (show x) (display x) (newline))
(define (small x) (remainder x 181))
(define (read-integer) (exact (round (read))))
(define-record-type point (make-point x y) point? (x point-x set-point-x!) (y point-y))
"""


class Generator:
    def __init__(self, seed, is_for_mesh):
        self.random = random.Random(seed)
        self.is_for_mesh = is_for_mesh
        self.kinds = ["integer"] if is_for_mesh else ["integer", "real"]
        self.scope = []
        self.names = 0

    def name(self):
        self.names += 1
        return f"v{self.names}"

    @contextmanager
    def bound(self, *kinds):
        names = [self.name() for _ in kinds]
        self.scope += zip(names, kinds)
        yield names
        del self.scope[len(self.scope) - len(kinds) :]

    def known(self, kind):
        return [name for name, other in self.scope if other == kind]

    def literal(self, kind):
        if kind == "real":
            return f"{self.random.uniform(-4, 4):.3f}"
        return str(self.random.randint(-20, 20))

    def atom(self, kind):
        if self.known(kind) and self.random.random() < 0.8:
            return self.random.choice(self.known(kind)[-6:])
        return self.literal(kind)

    def count(self, limit):
        if self.random.random() < 0.4:
            return self.random.randrange(limit)
        return f"(modulo {self.value('integer', 1)} {limit})"

    def test(self, depth):
        if depth > 0 and self.random.random() < 0.3:
            first, second = self.test(depth - 1), self.test(depth - 1)
            forms = [f"(and {first} {second})", f"(or {first} {second})"]
            return self.random.choice([*forms, f"(not {first})"])
        if self.random.random() < 0.25:
            test = self.random.choice(["even?", "zero?", "positive?"])
            return f"({test} {self.value('integer', 1)})"
        kind, test = (
            self.random.choice(self.kinds),
            self.random.choice("< <= = >".split()),
        )
        return f"({test} {self.value(kind, 1)} {self.value(kind, 1)})"

    def arithmetic(self, kind, depth):
        a, b = self.value(kind, depth), self.value(kind, depth)
        choose = self.random.choice
        if kind == "integer":
            return choose(
                [
                    f"(small ({choose('+-*')} {a} {b}))",
                    f"(small ({choose('+-')} {a} {b}))",
                    f"({choose(['min', 'max', 'bitwise-and', 'bitwise-xor'])} {a} {b})",
                    f"({choose(['quotient', 'remainder', 'modulo'])} {a} (+ 1 (abs {b})))",
                ]
            )
        return choose(
            [
                f"({choose('+-')} {a} {b})",
                f"(* {a} (/ {b} (+ 1. (abs {self.atom(kind)}))) .125)",
                f"(/ {a} (+ 1. (abs {b})))",
                f"(sqrt (abs {a}))",
                f"({choose(['floor', 'round', 'truncate', '-'])} {a})",
                f"(+ {a} (inexact {self.value('integer', depth)}))",
            ]
        )

    def binding(self, kind, depth):
        other = self.random.choice(self.kinds)
        start = self.value(other, depth)
        with self.bound(other) as [name]:
            effect = self.statement(depth) if self.random.random() < 0.4 else ""
            return f"(let (({name} {start})) {effect} {self.value(kind, depth)})"

    def branch(self, kind, depth):
        a, b, test = self.value(kind, depth), self.value(kind, depth), self.test(1)
        return self.random.choice(
            [
                f"(if {test} {a} {b})",
                f"(case {self.count(4)} ((0 2) {a}) ((1) {self.atom(kind)}) (else {b}))",
                f"(call/cc (lambda (leave) (when {test} (leave {a})) {b}))",
                f"(cond ((and {test} (list {a})) => car) (else {b}))",
                f"(point-y (if {test} (make-point 0 {a}) (make-point 1 {b})))",
                f"((if {test} (lambda () {a}) (lambda () {b})))",
            ]
        )

    def loop(self, kind, depth):
        count, start = self.count(5), self.value(kind, depth)
        with self.bound(kind) as [total]:
            i, step = self.name(), self.value(kind, depth)
        if self.random.random() < 0.5:
            return f"(do (({i} {count} (- {i} 1)) ({total} {start} {step})) ((= {i} 0) {total}))"
        return f"(let again (({i} {count}) ({total} {start})) (if (> {i} 0) (again (- {i} 1) {step}) {total}))"

    def recursion(self, kind, depth):
        count, base = self.count(4), self.value(kind, depth)
        with self.bound(kind) as [below]:
            step = self.value(kind, depth)
        return f"(let down ((n {count})) (if (= n 0) {base} (let (({below} (down (- n 1)))) {step})))"

    def sequence(self, kind, depth):
        items = " ".join(self.atom(kind) for _ in range(self.random.randint(1, 3)))
        pick = self.random.randrange(3 if self.is_for_mesh else 6)
        if depth == 0 or pick == 0:
            return f"(list {items})"
        rest = self.sequence(kind, depth - 1)
        if pick == 1:
            return f"(map {self.pure_procedure(kind, 1)} {rest})"
        if pick == 2:
            return f"(append (reverse {rest}) (list {items}))"
        if pick == 3:
            return f"(make-list {self.count(5)} {self.atom(kind)})"
        if pick == 4:
            return f"(filter (lambda (x) (< x {self.atom(kind)})) {rest})"
        return f"(sort {rest} <)"

    def pure_procedure(self, kind, arity):
        """The order in which `map` calls it is not specified."""
        with self.bound(*[kind] * arity) as names:
            return f"(lambda ({' '.join(names)}) {self.arithmetic(kind, 0)})"

    def fold(self, kind, depth):
        fold = self.random.choice(["fold-left", "fold-right"])
        step = self.pure_procedure(kind, 2)
        return f"({fold} {step} {self.atom(kind)} {self.sequence(kind, depth + 1)})"

    def table(self, kind, depth):
        items = " ".join(self.atom(kind) for _ in range(5))
        name = self.name()
        store = f"(vector-set! {name} {self.count(5)} {self.value(kind, depth)})"
        return f"(let (({name} (vector {items}))) {store} (vector-ref {name} {self.count(5)}))"

    def aliases(self, kind, depth):
        """One of two objects, chosen at run time, is changed."""
        a, b = self.name(), self.name()
        made = f"({a} (make-point {self.atom(kind)} 0)) ({b} (make-point {self.atom(kind)} 0))"
        change = f"(set-point-x! (if {self.test(0)} {a} {b}) {self.value(kind, depth)})"
        return f"(let ({made}) {change} (point-x {a}))"

    def closure(self, kind, depth):
        start, name = self.atom(kind), self.name()
        with self.bound(kind) as [state], self.bound(kind) as [given]:
            step = (
                f"(lambda ({given}) (set! {state} {self.value(kind, depth)}) {state})"
            )
        calls = f"({name} {self.atom(kind)}) (when {self.test(0)} ({name} {self.atom(kind)}))"
        return f"(let (({name} (let (({state} {start})) {step}))) {calls} ({name} {self.atom(kind)}))"

    def value(self, kind, depth):
        if depth == 0 or self.random.random() < 0.15:
            return self.atom(kind)
        forms = [self.arithmetic] * 7 + [self.binding, self.branch] * 2
        if depth > 1:
            forms += [self.loop, self.fold, self.table, self.closure]
            forms += [] if self.is_for_mesh else [self.recursion, self.aliases]
        return self.random.choice(forms)(kind, depth - 1)

    def statement(self, depth):
        name, kind = self.random.choice(self.scope)
        change = f"(set! {name} {self.value(kind, depth)})"
        show = f"(show {self.value(kind, depth)})"
        return self.random.choice([change, show, f"(when {self.test(0)} {change})"])

    def program(self):
        lines, self.inputs = [], self.kinds * 2
        for kind in self.inputs:
            reader = "(read)" if kind == "real" else "(read-integer)"
            self.scope.append((self.name(), kind))
            lines.append(f"(define {self.scope[-1][0]} {reader})")
        for _ in range(2 if self.is_for_mesh else self.random.randint(2, 5)):
            lines.append(self.statement(self.random.choice([2, 3])))
        lines += [f"(show {name})" for name, _ in self.scope]
        return PRELUDE + "\n".join(lines) + "\n"

    def input(self):
        return " ".join(map(self.literal, self.inputs))


def judge_by_mit(text, numbers, printed):
    reader = f"""(define numbers '({numbers}))
        (define (read) (let ((x (car numbers))) (set! numbers (cdr numbers)) (inexact x)))"""
    with tempfile.NamedTemporaryFile("w", suffix=".scm") as file:
        file.write(f"{reader}\n{text}\n(exit)")
        file.flush()
        done = execute(["mit-scheme", "--quiet", "--load", file.name], timeout=60)
    if done.returncode != 0:
        return f"the judge fails: {done.stdout[-300:]}"
    words = done.stdout.replace("inf.0", "inf").replace("nan.0", "nan").split()
    return compare(printed, [*map(float, words)], "MIT Scheme")


def generate(seed, is_for_mesh):
    generator = Generator(seed, is_for_mesh)
    judge = judge_by_mit if shutil.which("mit-scheme") else None
    targets = ["ga144"] * is_for_mesh + ["toolkit", "native", "mpi"]
    return Case("scm", generator.program(), generator.input, targets, judge)
