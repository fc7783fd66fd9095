if(ESPALIER_SANITIZE)
  # That check reads the bytes before a function, and JIT code may have none.
  add_compile_options(-fno-sanitize=function)
endif()

# Executables link this archive, and the library holds its files too.
add_library(EspalierRuntime STATIC)
espalier_target_sources(EspalierRuntime
  Batch.cpp
  Core.cpp
  Crashes.cpp
  Ensemble.cpp
  Errors.cpp
  Execution.cpp
  InputStream.cpp
  Kernel.cpp
  Main.cpp
  Numbers.cpp
  OutputStream.cpp
  Program.cpp
  Ring.cpp
  Scheduler.cpp
  Threads.cpp
)
target_include_directories(EspalierRuntime
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
target_include_directories(EspalierRuntime SYSTEM
  PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_options(EspalierRuntime
  PUBLIC -ffunction-sections -fno-semantic-interposition)
target_sources(Espalier PRIVATE $<TARGET_OBJECTS:EspalierRuntime>)
add_dependencies(Espalier EspalierRuntime)

espalier_add_sources(Files.cpp JSONReader.cpp)

if(MPI_FOUND)
  add_subdirectory(MPI)
endif()
