# The Debian package that `cpack` builds.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME espalier)
set(CPACK_PACKAGE_CONTACT "The Espalier project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MLIR compiler for arrays of small cores")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
Turns one MLIR, Scheme or Chlorophyll program into many small communicating
ones, and runs them on emulators of the GA144 and the Supercomputer Toolkit,
on threads, or over MPI. With headers and a CMake package for other compilers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${LLVM_LIBRARY_DIR})
# Beyond its shared libraries: what links executables, and what our headers
# include.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-22, lld-22, llvm-22-dev, libmlir-22-dev, mlir-22-tools")
if(MPI_FOUND)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libopenmpi-dev, openmpi-bin")
endif()
include(CPack)
