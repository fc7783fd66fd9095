espalier_add_sources(
  Negotiate.cpp
  Route.cpp
  RoutingProblem.cpp)
