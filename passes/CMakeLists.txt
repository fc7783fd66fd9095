add_subdirectory(Entry)
