add_subdirectory(Dataflow)
add_subdirectory(F18A)
add_subdirectory(Spatial)
add_subdirectory(Interpreter)
