espalier_add_sources(
  ISA.cpp
  Machine.cpp
  Program.cpp)
