# The library, the tools, and the runtime that they link programs with. They find
# each other by relative paths, so the prefix can be moved.

set(targets Espalier EspalierPlugin EspalierRuntime espalier espalier-opt
            espalier-translate)
if(MPI_FOUND)
  list(APPEND targets EspalierMPI EspalierMPIModule)
endif()
install(TARGETS ${targets}
  RUNTIME DESTINATION bin COMPONENT Tools
  LIBRARY DESTINATION lib COMPONENT Tools
  ARCHIVE DESTINATION lib COMPONENT Tools)
