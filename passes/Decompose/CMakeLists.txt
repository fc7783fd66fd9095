espalier_add_sources(
  Dispatch.cpp
  LinearIndex.cpp
  Relieve.cpp
  ShareFunctions.cpp
  SplitArrays.cpp
  SplitLoops.cpp)
