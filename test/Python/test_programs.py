import re
from pathlib import Path

import espalier as es
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
TRIPLE = es.Program("void main() { while (1) out(in() * 3); }", "triple.cll")
SCALE = es.Program(
    """
    func.func @scale(%a: memref<?x2xf64>, %gain: f64) -> i32 {
      %c0 = arith.constant 0 : index
      %rows = memref.dim %a, %c0 : memref<?x2xf64>
      affine.for %i = 0 to %rows {
        %x = affine.load %a[%i, 1] : memref<?x2xf64>
        %y = arith.mulf %x, %gain : f64
        affine.store %y, %a[%i, 1] : memref<?x2xf64>
      }
      %count = arith.index_cast %rows : index to i32
      return %count : i32
    }
    """,
    "scale.mlir",
)


def test_the_readme_example():
    text = (ROOT / "README.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], names)  # noqa: S102
    assert names["angles"].shape == (1000,)
    assert names["angles"][-1] == names["swing"](3.0, 10_000)


def test_the_manuals_example():
    text = (ROOT / "docs" / "python.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert "assert" in example
    exec(example, {})  # noqa: S102


@pytest.mark.parametrize("target", ["native", "toolkit", "ga144", "interpreter"])
def test_sources_and_traces_run_on_any_target(target):
    assert TRIPLE.run(target, [1, [2, np.array([-3])]]).output.tolist() == [3, 6, -9]
    x = np.array([1, 2, 3], np.int16)
    traced = es.jit(lambda x: x @ x).trace(x)
    assert traced.run(target, [x, x + 1], batch=True).output.tolist() == [[14], [29]]


def test_figures_stages_and_files(tmp_path):
    assert TRIPLE.run("ga144", [1], max_cores=1, opt_level=0).figures["cores"] == 1
    assert "spatial.network" in TRIPLE.emit("ga144", "spatial")
    assert TRIPLE.compile("ga144", tmp_path / "a b.json")["words"] > 0
    assert es.Program.load(tmp_path / "a b.json").run("ga144", "5").text == "15\n"


def test_pass_pipelines():
    chip = TRIPLE.transform("canonicalize,espalier-to-ga144{opt-level=0}")
    assert b"f18a.chip" in chip.source
    assert chip.run("ga144", [4]).output.tolist() == [12]
    with pytest.raises(es.CompileError, match="no-such-pass"):
        TRIPLE.transform("no-such-pass")


def test_diagnostics():
    broken = es.Program("(display\n  (car x))", "broken.scm")
    for fail in [lambda: broken.emit("native", "llvm"), broken.kernel]:
        with pytest.raises(es.CompileError, match="unbound variable") as caught:
            fail()
        assert (caught.value.file, caught.value.line) == ("broken.scm", 2)
    with pytest.raises(es.RunError, match="did you mean '--max-cores"):
        TRIPLE.run("ga144", max_core=1)
    with pytest.warns(UserWarning, match="left over"):
        es.Program("(display (read))", "echo.scm").run("native", [1, 2])


def test_kernels_of_scheme():
    example = ROOT / "examples" / "scheme" / "fft64"
    given = np.array(example.with_suffix(".1.in").read_text().split(), float)
    fft = es.Program.load(example.with_suffix(".scm")).kernel()
    assert fft(given).tolist() == np.loadtxt(example.with_suffix(".1.out")).tolist()
    assert fft.batch([given, -given]).tolist() == [list(fft(given)), list(fft(-given))]

    source = es.Program(
        "(define (scale s v) (vector-map (lambda (x) (* s x)) v))", "s.scm"
    )
    scale = source.kernel("scale", arguments=["real", "vector:2"])
    assert scale([2, 3, 4]).tolist() == [6, 8]


def test_kernels_change_arrays_of_any_size_in_place():
    scale = SCALE.kernel("scale")
    array = np.ones((2, 3)).T
    assert scale(array, 5) == 3
    assert array.tolist() == [[1, 5]] * 3
    arrays = np.ones((2, 1, 2))
    assert scale.batch(arrays, [2.0, 3.0]).tolist() == [1, 1]
    assert arrays.tolist() == [[[1, 2]], [[1, 3]]]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((np.ones((3, 3)), 1.0), ValueError, r"shape \(None, 2\), but has \(3, 3\)"),
        ((np.ones(2), 1.0), ValueError, "argument 0 must have the shape"),
        ((np.ones((3, 2), np.float32), 1.0), TypeError, "float64, but has float32"),
        ((np.ones((3, 2)), "1"), TypeError, "argument 1 must have the dtype"),
        ((np.broadcast_to(1.0, (3, 2)), 1.0), ValueError, "read-only"),
        ((np.ones((3, 2)),), TypeError, "expected 2 arguments"),
    ],
)
def test_wrong_arguments_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        SCALE.kernel("scale")(*arguments)


def test_stepping_a_ga144():
    source = "node 0 /b up \\ espalier: input up espalier: output up espalier: done\n"
    program = es.Program(source + ": main @b 2* !b warm ;", "twice.ga")
    chip = program.emulate("ga144", [21])
    chip.step()
    assert (chip.steps, chip.nodes[0].t) == (1, 21)
    chip.step()
    assert (chip.nodes[0].t, chip.output.size, chip.has_ended) == (42, 0, False)
    chip.run()
    assert (chip.output.tolist(), chip.has_ended) == ([42], True)
    with pytest.raises(es.RunError, match="the input ends"):
        program.emulate("ga144").run()


def test_stepping_a_toolkit():
    program = es.jit(lambda x: x * x + 1).trace(1.0)
    machine = program.emulate("toolkit", [3], processors=1)
    seen = set()
    while not machine.has_ended:
        machine.step()
        seen |= set(machine.processors[0].registers.values())
    assert int(np.float64(9).view(np.uint64)) in seen
    assert machine.output.tolist() == [10]


@pytest.mark.parametrize("target", ["native", "toolkit"])
def test_skeletons(target):
    items = np.arange(24.0).reshape(4, 6)
    skeleton = es.pipe(
        es.farm(2, lambda x: x + 1),
        es.par_map(2, lambda x: x * x),
        es.par_reduce(3, lambda x, y: x + y, 0),
        lambda total: {"root": np.sqrt(total)},
    )
    expected = np.sqrt(((items + 1) ** 2).sum(axis=1))
    assert skeleton.run(items, target) == [{"root": root} for root in expected]


def test_skeletons_with_several_streams():
    squares = es.pipe(es.source(lambda i: i, 4), es.farm(2, np.square))
    both = es.pardo(es.seq(np.negative), squares)
    assert both.run([1.5, 2.5]) == ([-1.5, -2.5], [0, 1, 4, 9])
    with pytest.raises(TypeError, match="takes 2 streams"):
        es.pardo(abs, abs).run([1])
