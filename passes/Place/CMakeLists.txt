espalier_add_sources(
  Anneal.cpp
  Exits.cpp
  Place.cpp
  PlacementProblem.cpp
  Track.cpp)
