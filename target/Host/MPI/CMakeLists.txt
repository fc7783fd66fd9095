# An archive for executables, and a module that the mpi target alone loads.
add_library(EspalierMPI STATIC)
espalier_target_sources(EspalierMPI
  Census.cpp
  Mailboxes.cpp
  Rank.cpp
  RankBatch.cpp
  RankStreams.cpp
)
target_link_libraries(EspalierMPI PRIVATE EspalierRuntime MPI::MPI_C)
target_compile_definitions(EspalierMPI PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

add_library(EspalierMPIModule MODULE $<TARGET_OBJECTS:EspalierMPI>)
set_target_properties(EspalierMPIModule PROPERTIES OUTPUT_NAME EspalierMPI)
target_link_libraries(EspalierMPIModule PRIVATE Espalier MPI::MPI_C)
target_link_options(EspalierMPIModule PRIVATE LINKER:-z,defs)
