configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

find_package(GTest REQUIRED)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/*.cpp)
espalier_add_executable(espalier-unit-tests ${unit_tests})
target_link_libraries(espalier-unit-tests PRIVATE GTest::gtest_main)
