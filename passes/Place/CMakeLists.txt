espalier_add_sources(
  Anneal.cpp
  Place.cpp
  PlacementProblem.cpp
  Track.cpp)
