espalier_embed(MathLibrary Library.mlir)

espalier_add_sources(Angles.cpp ExpandMath.cpp Library.cpp Simplify.cpp)
