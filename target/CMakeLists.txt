add_subdirectory(GA144)
