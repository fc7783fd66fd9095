espalier_add_sources(Separate.cpp)
