# A compiler of its own, which uses an installed Espalier or one in source form.

cmake_minimum_required(VERSION 3.25)
project(DspCompiler C CXX)

set(ESPALIER_CHECKOUT "" CACHE PATH "Build this Espalier, and install none")
if(ESPALIER_CHECKOUT)
  add_subdirectory(${ESPALIER_CHECKOUT} espalier EXCLUDE_FROM_ALL)
  find_package(MLIR REQUIRED CONFIG)
else()
  find_package(Espalier REQUIRED CONFIG)
endif()

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddMLIR)

set(LLVM_TARGET_DEFINITIONS Dsp.td)
set(includes EXTRA_INCLUDES ${ESPALIER_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
mlir_tablegen(DspDialect.h.inc -gen-dialect-decls -dialect=dsp ${includes})
mlir_tablegen(DspDialect.cpp.inc -gen-dialect-defs -dialect=dsp ${includes})
mlir_tablegen(DspOps.h.inc -gen-op-decls ${includes})
mlir_tablegen(DspOps.cpp.inc -gen-op-defs ${includes})
add_custom_target(DspIncGen DEPENDS ${TABLEGEN_OUTPUT})

add_executable(dsp-opt Dsp.cpp DspPasses.cpp dsp-opt.cpp)
add_dependencies(dsp-opt DspIncGen)
target_include_directories(dsp-opt SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(dsp-opt PRIVATE Espalier::Espalier)

find_program(LIT NAMES lit-22 lit REQUIRED)
add_custom_target(check-dsp
  COMMAND ${LIT} --verbose ${PROJECT_SOURCE_DIR}/test
          --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR}
  DEPENDS dsp-opt)
