espalier_add_sources(
  Errors.cpp
  Image.cpp
  ISA.cpp
  Layout.cpp
  Packer.cpp)
