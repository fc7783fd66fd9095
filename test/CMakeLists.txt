file(RELATIVE_PATH source_from_build ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

find_package(GTest REQUIRED)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/*.cpp)
espalier_add_executable(espalier-unit-tests ${unit_tests})
target_link_libraries(espalier-unit-tests PRIVATE GTest::gtest_main)
target_compile_definitions(espalier-unit-tests.objects PRIVATE
  ESPALIER_UNIT_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}/unit")
