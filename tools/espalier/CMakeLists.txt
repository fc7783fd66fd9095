espalier_add_executable(espalier espalier.cpp)
