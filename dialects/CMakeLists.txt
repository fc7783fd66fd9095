add_subdirectory(Dataflow)
add_subdirectory(Spatial)
