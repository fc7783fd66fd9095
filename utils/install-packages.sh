#!/bin/sh
# Installs the Debian packages that the build and the tests need, and any that
# are given as arguments. On other systems it only says what is needed.
set -eu

packages="libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22
  cmake ninja-build ccache libz3-dev libgmp-dev libgtest-dev python3-psutil
  python3-numpy python3-pytest libopenmpi-dev openmpi-bin $*"

list_requirements() {
  cat >&2 <<END
Espalier needs:
  LLVM and MLIR 22, with headers, shared libraries, mlir-opt, FileCheck and lit
  Clang and LLD 22, with the compiler named clang-22 and clang++-22
  CMake 3.25 or later, Ninja, Z3, GoogleTest, and Python 3 with psutil,
  NumPy and pytest
  For the mpi target only: Open MPI or MPICH
END
}

if ! grep -Eqs '^ID(_LIKE)?=.*(debian|ubuntu)' /etc/os-release; then
  echo "Packages are installed for you on Debian and Ubuntu only." >&2
  list_requirements
  exit 0
fi

missing=
for package in $packages; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" \
    2>/dev/null) || true
  [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing" >&2
as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
# An unrelated broken source fails the update, but need not stop the install.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086
if ! $as_root env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends $missing; then
  echo "error: could not install:$missing" >&2
  list_requirements
  exit 1
fi
