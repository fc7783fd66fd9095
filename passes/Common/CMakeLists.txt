espalier_add_sources(
  Arrays.cpp
  Outline.cpp
  CostModel.cpp
  Mesh.cpp
  Residual.cpp
  StaticStorage.cpp)
