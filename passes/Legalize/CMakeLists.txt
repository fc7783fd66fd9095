espalier_add_sources(
  LowerToWords.cpp
  ScaledProducts.cpp
  UseGA144.cpp
  WordBuilder.cpp)
