add_subdirectory(Dialect/Dataflow)
add_subdirectory(Dialect/F18A)
add_subdirectory(Dialect/Spatial)
add_subdirectory(Passes/Entry)
