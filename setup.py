"""Builds Espalier with CMake, and puts its library and tools into the package."""

import subprocess
from pathlib import Path

from setuptools import Extension, setup  # type: ignore[import]
from setuptools.command.build_ext import build_ext  # type: ignore[import]


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        prefix = Path(self.build_lib, "espalier", "_native").resolve()
        for arguments in [
            ["--preset", "default", "-DESPALIER_INCLUDE_TESTS=OFF"],
            ["--build", "--preset", "default"],
            [
                "--install",
                "build",
                "--component",
                "Tools",
                "--strip",
                "--prefix",
                prefix,
            ],
        ]:
            subprocess.run(["cmake", *map(str, arguments)], check=True)


setup(
    # This marks the wheel as one for its platform alone.
    ext_modules=[Extension("espalier._native", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build/wheel"}},
)
