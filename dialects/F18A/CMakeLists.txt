espalier_add_sources(
  F18ADeviceOps.cpp
  F18ADialect.cpp
  F18AOps.cpp
  F18AProgram.cpp
  F18AWords.cpp)
