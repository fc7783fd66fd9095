espalier_add_sources(Fit.cpp)
