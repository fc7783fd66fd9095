espalier_add_executable(espalier-opt espalier-opt.cpp)
