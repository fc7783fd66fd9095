espalier_add_sources(
  CostModel.cpp
  Mesh.cpp
  Residual.cpp
  StaticStorage.cpp)
