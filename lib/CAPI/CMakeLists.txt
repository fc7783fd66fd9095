espalier_add_sources(
  Calls.cpp
  Emulators.cpp
  Kernels.cpp
)
