espalier_add_sources(
  IntegerMath.cpp
  Layouts.cpp
  LimbBuilder.cpp
  LongArithmetic.cpp
  SplitArithmetic.cpp
  SplitIntegers.cpp
  Splitter.cpp)
