# ruff: noqa: F821 (lit provides `config`)
import os
import sys

import lit.formats

source = config.espalier_source_dir
build = config.espalier_binary_dir

config.name = "Espalier"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".cll", ".ga", ".tk", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
config.substitutions += [
    ("%python", sys.executable),
    ("%plugin", str(build / "lib" / "EspalierPlugin.so")),
    ("%examples", str(source / "examples")),
]
