file(READ Library.mlir text)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/MathLibrary.inc
     CONTENT "R\"mlir(@text@)mlir\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Library.mlir)

espalier_add_sources(Angles.cpp ExpandMath.cpp Library.cpp Simplify.cpp)
