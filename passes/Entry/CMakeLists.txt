espalier_add_sources(
  Lanes.cpp
  LowerEntry.cpp
  LowerInput.cpp
  Rewrites.cpp
  VectorLanes.cpp
)
