espalier_add_sources(SourceLines.cpp)
