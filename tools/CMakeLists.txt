add_subdirectory(espalier)
add_subdirectory(espalier-lsp-server)
add_subdirectory(espalier-opt)
add_subdirectory(espalier-translate)
