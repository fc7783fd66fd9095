"""run_manual.py BUILD SCRATCH PAGE...: tries the fenced blocks and links of pages.

A block's first line says what becomes of it:

  sh               is run;
  console          has its `$` lines run, and their output compared;
  LANG file=NAME   is saved for the commands that follow;
  c, scheme, mlir  must parse;
  LANG untested    is left alone, as are other languages.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
build, scratch = Path(sys.argv[1]), Path(sys.argv[2])


def run(command):
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", command],
        cwd=scratch,
        env={**os.environ, "PYTHONPATH": str(build / "python")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, f"{command}\n{result.stderr}"
    return result.stdout


def run_console(text):
    for entry in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, expected = re.match(r"(.*?[^\\|]\n)(.*)", entry, re.DOTALL).groups()
        pattern = "".join(
            r"(?:.*\n)*" if line == "...\n" else re.escape(line)
            for line in expected.splitlines(keepends=True)
        )
        output = run(command)
        assert re.fullmatch(pattern, output), f"{command}gives\n{output}"


def parse_fragment(text):
    """Names may be undefined in a fragment, which shows only after its syntax."""
    if text.startswith("#"):
        text = f"module attributes {{example.value = {text}}} {{}}"
    command = ["espalier-opt", "--mlir-very-unsafe-disable-verifier-on-parsing"]
    result = subprocess.run(
        [*command, "--verify-each=false"],
        input=text,
        capture_output=True,
        text=True,
        check=False,
    )
    errors = re.findall("error: (.*)", result.stderr)
    assert all("undeclared SSA value" in error for error in errors), result.stderr


def try_block(language, options, text):
    suffix = {"c": "cll", "scheme": "scm"}.get(language)
    if options == "untested":
        return
    if options.startswith("file="):
        (scratch / options.removeprefix("file=")).write_text(text)
    elif language == "sh":
        run(text)
    elif language == "console":
        run_console(text)
    elif language == "mlir":
        parse_fragment(text)
    elif suffix:
        (scratch / f"example.{suffix}").write_text(text)
        run(f"espalier compile example.{suffix} --target=native --emit=dataflow -o -")


def check_links(page, text):
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name} links to {path}"
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", h).lower() for h in headings]
            assert anchor in [a.replace(" ", "-") for a in anchors], (page, anchor)


for page in map(Path, sys.argv[3:]):
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    for folder in ["benchmarks", "examples", "test"]:
        (scratch / folder).symlink_to(ROOT / folder)
    (scratch / "build").symlink_to(build)
    text = page.read_text()
    blocks = re.findall(r"^```(\w*) ?(.*?)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    for block in blocks:
        try_block(*block)
    check_links(page, re.sub(r"```.*?```|`.*?`", "", text, flags=re.DOTALL))
    print(page.name, len(blocks), "blocks")
