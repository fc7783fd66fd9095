espalier_add_sources(DataflowOps.cpp WideStreams.cpp)
