espalier_add_sources(
  NetworkOps.cpp
  PartitionOps.cpp
  PortOps.cpp
  SpatialDialect.cpp
  SpatialTypes.cpp)
