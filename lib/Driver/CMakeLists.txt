set(LLVM_TABLEGEN_EXE ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen)
set(LLVM_TARGET_DEFINITIONS Options.td)
tablegen(LLVM Options.inc -gen-opt-parser-defs
         EXTRA_INCLUDES ${LLVM_INCLUDE_DIRS})
add_custom_target(lib_Driver_Options_inc DEPENDS ${TABLEGEN_OUTPUT})
add_dependencies(Espalier lib_Driver_Options_inc)
set_source_files_properties(Arguments.cpp Combinations.cpp Options.cpp
  TARGET_DIRECTORY Espalier PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}
  COMPILE_DEFINITIONS ESPALIER_VERSION="${PROJECT_VERSION}")

# Executables are linked as the runtime was compiled, sanitizers included.
separate_arguments(linker_flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
set(ESPALIER_LINKER ${CMAKE_CXX_COMPILER} ${linker_flags}
  ${ESPALIER_SANITIZER_LINK_FLAGS} -pthread -Wl,--gc-sections)
set(ESPALIER_RUNTIME_LIBRARIES
  ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
if(MPI_FOUND)
  separate_arguments(ESPALIER_MPI_LIBRARIES UNIX_COMMAND "${MPI_C_LINK_FLAGS}")
  list(APPEND ESPALIER_MPI_LIBRARIES ${MPI_C_LIBRARIES})
  set(ESPALIER_MPI_LAUNCHER ${MPIEXEC_EXECUTABLE})
endif()
configure_file(ToolchainConfig.h.in ToolchainConfig.h @ONLY)
set_source_files_properties(Toolchain.cpp TARGET_DIRECTORY Espalier PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

espalier_add_sources(
  Arguments.cpp
  Board.cpp
  Check.cpp
  ChipMap.cpp
  Combinations.cpp
  Driver.cpp
  EachLine.cpp
  GA144Target.cpp
  InterpreterTarget.cpp
  JIT.cpp
  Library.cpp
  MPITarget.cpp
  NativeTarget.cpp
  ObjectCode.cpp
  Options.cpp
  OutputFiles.cpp
  SerialPort.cpp
  SizeGuard.cpp
  Source.cpp
  Toolchain.cpp
  ToolkitTarget.cpp
)
