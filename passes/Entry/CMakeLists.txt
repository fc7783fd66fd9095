espalier_add_sources(LowerEntry.cpp)
