espalier_add_sources(
  NetworkOps.cpp
  PartitionOps.cpp
  SpatialDialect.cpp
  SpatialTypes.cpp)
