espalier_add_sources(
  Balance.cpp
  OpTimes.cpp
  OrderProblem.cpp
  Reorder.cpp
  Simulator.cpp
  Timelines.cpp)
