set(LLVM_TABLEGEN_EXE ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen)
set(LLVM_TARGET_DEFINITIONS Options.td)
tablegen(LLVM Options.inc -gen-opt-parser-defs
         EXTRA_INCLUDES ${LLVM_INCLUDE_DIRS})
add_custom_target(lib_Driver_Options_inc DEPENDS ${TABLEGEN_OUTPUT})
add_dependencies(Espalier lib_Driver_Options_inc)
set_source_files_properties(Options.cpp TARGET_DIRECTORY Espalier PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}
  COMPILE_DEFINITIONS ESPALIER_VERSION="${PROJECT_VERSION}")

target_link_libraries(Espalier PRIVATE MLIRExecutionEngineShared)
espalier_add_sources(
  Check.cpp
  ChipMap.cpp
  Driver.cpp
  GA144Target.cpp
  InterpreterTarget.cpp
  NativeTarget.cpp
  Options.cpp
  OutputFiles.cpp
  Source.cpp
  ToolkitTarget.cpp
)
