espalier_add_sources(GA144.cpp Graphviz.cpp Translations.cpp)
