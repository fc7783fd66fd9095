add_subdirectory(GA144)
add_subdirectory(Host)
add_subdirectory(Toolkit)
