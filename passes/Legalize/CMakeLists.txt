espalier_add_sources(
  CountedLoops.cpp
  LowerToWords.cpp
  ScaledProducts.cpp
  UseGA144.cpp
  WordBuilder.cpp)
