add_subdirectory(Chlorophyll)
espalier_add_sources(GA144.cpp Toolkit.cpp Translations.cpp)
add_subdirectory(Scheme)
espalier_add_sources(GA144.cpp Translations.cpp)
