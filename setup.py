"""Builds Espalier with CMake, and puts its library and tools into the package."""

import subprocess
from pathlib import Path

from setuptools import Extension, setup  # type: ignore[import]
from setuptools.command.build_ext import build_ext  # type: ignore[import]


def run_cmake(*arguments: str) -> None:
    subprocess.run(["cmake", *arguments], check=True)


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        prefix = Path(self.build_lib, "espalier", "_native").resolve()
        run_cmake("--preset", "default", "-DESPALIER_INCLUDE_TESTS=OFF")
        run_cmake("--build", "--preset", "default")
        run_cmake("--install", "build", "--component", "Tools", "--prefix", str(prefix))


setup(
    # This marks the wheel as one for its platform alone.
    ext_modules=[Extension("espalier._native", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build/wheel"}},
)
