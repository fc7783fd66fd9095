# The Espalier library, and the functions that each folder uses to add to it.

add_compile_options(-Wall -Wextra -Wno-unused-parameter)

# One shared library, so that the tools and the plugin share one copy of every
# dialect. It links the same shared MLIR as stock mlir-opt.
add_library(Espalier SHARED)
target_include_directories(Espalier
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(Espalier SYSTEM
  PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
         ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_compile_features(Espalier PUBLIC cxx_std_20)
target_link_libraries(Espalier PUBLIC MLIR LLVM PRIVATE ${ESPALIER_Z3_LIBRARY})
target_link_options(Espalier PRIVATE LINKER:-z,defs LINKER:-Bsymbolic-functions)
set(ESPALIER_COMMON_HEADERS
  <llvm/ADT/BitVector.h>
  <llvm/ADT/MapVector.h>
  <llvm/ADT/SetVector.h>
  <llvm/ADT/StringExtras.h>
  <llvm/ADT/TypeSwitch.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Support/JSON.h>
  <llvm/Support/SourceMgr.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/IR/BuiltinOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/IRMapping.h>
  <mlir/IR/Matchers.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>
  <map>
  <random>
  <set>
  <variant>)
target_precompile_headers(Espalier PRIVATE ${ESPALIER_COMMON_HEADERS})

# Adds sources to `target`. A unity build compiles the files of one folder in
# batches, so their file-local names must differ. Most of the cost of a file, to
# the compiler and to clang-tidy, is MLIR's headers, which a batch pays once.
function(espalier_target_sources target)
  set(batch_size 10)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    # A using-directive reaches the rest of its batch, and MLIR's names clash
    # with LLVM's and ours, so files without that directive stay apart.
    file(STRINGS ${source} uses_mlir REGEX "^using namespace mlir;")
    if(NOT uses_mlir)
      string(APPEND group _plain)
    endif()
    list(LENGTH seen_in_${group} position)
    list(APPEND seen_in_${group} ${source})
    math(EXPR batch "${position} / ${batch_size}")
    set_source_files_properties(${source} TARGET_DIRECTORY ${target}
      PROPERTIES UNITY_GROUP ${group}_${batch})
  endforeach()
endfunction()

# Adds sources to the library. Private headers are included by their path from
# the root, or by name from the same folder.
function(espalier_add_sources)
  espalier_target_sources(Espalier ${ARGN})
endfunction()

# Puts the text of the given files into Embedded/NAME.inc, as a literal.
function(espalier_embed name)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} contents)
    string(APPEND text "${contents}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/Embedded/${name}.inc
       CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endfunction()

add_custom_target(espalier-headers)
add_dependencies(Espalier espalier-headers)

# Runs mlir-tblgen on `input`, and the library's build after it.
function(espalier_tablegen input output)
  set(LLVM_TARGET_DEFINITIONS ${input})
  mlir_tablegen(${output} ${ARGN} EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include
                ${MLIR_INCLUDE_DIRS})
  file(RELATIVE_PATH path ${PROJECT_BINARY_DIR}
       ${CMAKE_CURRENT_BINARY_DIR}/${output})
  string(MAKE_C_IDENTIFIER ${path} name)
  add_custom_target(${name} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(espalier-headers ${name})
endfunction()

# Generates NAMEDialect.{h,cpp}.inc and NAMEOps.{h,cpp}.inc from NAMEOps.td.
function(espalier_add_dialect name namespace)
  set(input ${name}Ops.td)
  espalier_tablegen(${input} ${name}Dialect.h.inc -gen-dialect-decls
                    -dialect=${namespace})
  espalier_tablegen(${input} ${name}Dialect.cpp.inc -gen-dialect-defs
                    -dialect=${namespace})
  espalier_tablegen(${input} ${name}Ops.h.inc -gen-op-decls)
  espalier_tablegen(${input} ${name}Ops.cpp.inc -gen-op-defs)
endfunction()

# Generates NAME.{h,cpp}.inc from the op interfaces in NAME.td.
function(espalier_add_interfaces name)
  espalier_tablegen(${name}.td ${name}.h.inc -gen-op-interface-decls)
  espalier_tablegen(${name}.td ${name}.cpp.inc -gen-op-interface-defs)
endfunction()

# Generates Passes.h.inc, with registerSTAGEPasses(), from Passes.td.
function(espalier_add_passes stage)
  espalier_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name ${stage})
endfunction()

# Compiles sources outside the library, with its precompiled header, into the
# object library NAME.objects. An executable cannot use that header itself.
function(espalier_add_objects name)
  add_library(${name}.objects OBJECT ${ARGN})
  target_link_libraries(${name}.objects PUBLIC Espalier)
  target_include_directories(${name}.objects PRIVATE ${PROJECT_SOURCE_DIR})
  target_precompile_headers(${name}.objects REUSE_FROM Espalier)
endfunction()

function(espalier_add_executable name)
  espalier_add_objects(${name} ${ARGN})
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}.objects)
endfunction()
