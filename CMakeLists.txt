cmake_minimum_required(VERSION 3.25)
project(Espalier VERSION 0.1.0 LANGUAGES C CXX)

option(ESPALIER_INCLUDE_TESTS "Build the tests and benchmarks"
       ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/Dependencies.cmake)
include(cmake/AddEspalier.cmake)

add_subdirectory(include/espalier)
add_subdirectory(target)
add_subdirectory(dialects)
add_subdirectory(passes)
add_subdirectory(lib)
add_subdirectory(tools)
if(ESPALIER_INCLUDE_TESTS)
  add_subdirectory(test)
  add_subdirectory(benchmarks)
endif()
