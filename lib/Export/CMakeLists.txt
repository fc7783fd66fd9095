espalier_add_sources(GA144.cpp Translations.cpp)
