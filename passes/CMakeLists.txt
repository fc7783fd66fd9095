add_subdirectory(Entry)
add_subdirectory(PartialEvaluation)
add_subdirectory(Superoptimize)
add_subdirectory(Native)
