add_subdirectory(Entry)
add_subdirectory(Superoptimize)
