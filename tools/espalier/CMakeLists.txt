espalier_add_executable(espalier espalier.cpp)
if(MPI_FOUND)
  add_dependencies(espalier EspalierMPIModule)
endif()
