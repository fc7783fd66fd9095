espalier_add_sources(FormRegions.cpp)
