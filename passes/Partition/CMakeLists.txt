espalier_add_sources(
  EmitPartitions.cpp
  ExactPartitioner.cpp
  HeuristicPartitioner.cpp
  InferPartitions.cpp
  PartitionProblem.cpp
  ProgramGraph.cpp)
