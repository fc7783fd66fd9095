add_subdirectory(Pipelines)
add_subdirectory(Plugin)
