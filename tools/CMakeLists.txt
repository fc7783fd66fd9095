add_subdirectory(espalier-opt)
