espalier_add_executable(espalier-translate espalier-translate.cpp)
