espalier_add_sources(
  Attempt.cpp
  Decomposition.cpp
  Fit.cpp
  Fitter.cpp)
