add_subdirectory(Export)
add_subdirectory(Import)
add_subdirectory(Pipelines)
add_subdirectory(Plugin)
