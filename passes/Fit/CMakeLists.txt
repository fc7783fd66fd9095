espalier_add_sources(
  Attempt.cpp
  Fit.cpp
  Fitter.cpp)
