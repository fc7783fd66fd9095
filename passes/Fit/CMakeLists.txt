espalier_add_sources(
  Attempt.cpp
  Decomposition.cpp
  Fit.cpp
  FitModule.cpp
  Fitter.cpp)
