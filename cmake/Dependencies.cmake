# Finds MLIR, Z3 and, where they are installed, MPI and ccache.

find_program(ESPALIER_LLVM_CONFIG llvm-config-22)
if(ESPALIER_LLVM_CONFIG)
  execute_process(COMMAND ${ESPALIER_LLVM_CONFIG} --prefix
    OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(MLIR 22.1 REQUIRED CONFIG HINTS ${llvm_prefix})
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

find_library(ESPALIER_Z3_LIBRARY z3 REQUIRED)

find_package(MPI 3 COMPONENTS C)

find_program(ESPALIER_CCACHE ccache)
if(ESPALIER_CCACHE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Without these two settings ccache misses on every user of a precompiled
  # header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${ESPALIER_CCACHE})
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()
