espalier_add_sources(
  LowerToWords.cpp
  ScaledProducts.cpp
  SplitArrays.cpp
  UseGA144.cpp
  WordBuilder.cpp)
