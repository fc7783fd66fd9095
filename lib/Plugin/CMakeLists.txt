espalier_add_objects(EspalierPlugin Plugin.cpp)
add_library(EspalierPlugin MODULE)
target_link_libraries(EspalierPlugin PRIVATE EspalierPlugin.objects)
set_target_properties(EspalierPlugin PROPERTIES PREFIX "")
