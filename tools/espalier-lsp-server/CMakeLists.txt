espalier_add_executable(espalier-lsp-server espalier-lsp-server.cpp)
