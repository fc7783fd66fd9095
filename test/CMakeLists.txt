file(RELATIVE_PATH source_from_build ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
# The system's Python is the one that has the system's NumPy.
find_program(ESPALIER_PYTHON python3 HINTS /usr/bin REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

find_program(ESPALIER_LIT NAMES lit-22 lit REQUIRED)
find_package(GTest REQUIRED)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/*.cpp)
add_executable(espalier-unit-tests)
espalier_target_sources(espalier-unit-tests ${unit_tests})
target_include_directories(espalier-unit-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(espalier-unit-tests PRIVATE Espalier GTest::gtest_main)
target_compile_definitions(espalier-unit-tests PRIVATE
  ESPALIER_UNIT_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}/unit")

# Optimizing the tests takes far longer than it saves when they run.
target_compile_options(espalier-unit-tests PRIVATE -O0)
target_precompile_headers(espalier-unit-tests PRIVATE
  ${ESPALIER_COMMON_HEADERS} <gtest/gtest.h>)

# It is always compiled, so that it keeps up with the parsers.
espalier_add_objects(espalier-fuzzer fuzz/Fuzzer.cpp)
if(ESPALIER_SANITIZE)
  add_executable(espalier-fuzzer)
  target_link_libraries(espalier-fuzzer PRIVATE espalier-fuzzer.objects
                        ${ESPALIER_GMP_LIBRARY})
  target_link_options(espalier-fuzzer PRIVATE -fsanitize=fuzzer)
endif()

add_custom_target(check-espalier
  COMMAND ${CMAKE_COMMAND} -E env ASAN_OPTIONS=allow_user_poisoning=0
          $<TARGET_FILE:espalier-unit-tests> --gtest_brief=1
  COMMAND ${ESPALIER_LIT} --succinct --verbose --no-progress-bar
          --timeout=$<IF:$<BOOL:${ESPALIER_SANITIZE}>,1500,300>
          ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS espalier espalier-lsp-server espalier-opt espalier-translate
          EspalierPlugin espalier-reference espalier-unit-tests
  USES_TERMINAL)
