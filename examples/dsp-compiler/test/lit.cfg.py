# ruff: noqa: F821 (lit provides `config` and `lit_config`)
import os

import lit.formats

build = lit_config.params["build"]

config.name = "dsp"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test")
config.environment["PATH"] = os.pathsep.join(
    [build, lit_config.params["llvm"], os.environ["PATH"]]
)
