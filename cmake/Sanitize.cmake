# The sanitize preset. The runtime is a shared library, so that programs which
# were built without it, such as mlir-opt and Python, can load our code.

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir
  OUTPUT_VARIABLE runtime_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
file(GLOB ESPALIER_ASAN_LIBRARY ${runtime_dir}/libclang_rt.asan*.so)
list(FILTER ESPALIER_ASAN_LIBRARY EXCLUDE REGEX "i386")
if(NOT ESPALIER_ASAN_LIBRARY)
  message(FATAL_ERROR "Clang has no sanitizers; install libclang-rt-22-dev")
endif()

set(ESPALIER_SANITIZER_LINK_FLAGS -fsanitize=address,undefined -shared-libasan
  -Wl,-rpath,${runtime_dir})
add_link_options(${ESPALIER_SANITIZER_LINK_FLAGS})
add_compile_options(-fsanitize=address,undefined,fuzzer-no-link
  -fno-sanitize-recover=all -fno-sanitize=vptr
  -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/cmake/fuzzed-sources.txt)
