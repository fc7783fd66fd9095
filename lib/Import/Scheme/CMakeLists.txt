find_library(ESPALIER_GMP_LIBRARY gmp REQUIRED)
target_link_libraries(Espalier PRIVATE ${ESPALIER_GMP_LIBRARY})

espalier_embed(Prelude Prelude/syntax.scm Prelude/lists.scm Prelude/numbers.scm
               Prelude/vectors.scm Prelude/control.scm Prelude/text.scm
               Prelude/skeletons.scm)
espalier_embed(Collector Collector.mlir Packing.mlir)

espalier_add_sources(
  Arithmetic.cpp
  Branches.cpp
  Functions.cpp
  MathFunctions.cpp
  Text.cpp
  Calls.cpp
  Classes.cpp
  Eval.cpp
  Expander.cpp
  Finish.cpp
  Foreign.cpp
  Heap.cpp
  Items.cpp
  Loops.cpp
  Numbers.cpp
  Objects.cpp
  Primitives.cpp
  Reader.cpp
  Receive.cpp
  Resolve.cpp
  Run.cpp
  Send.cpp
  Shapes.cpp
  Skeletons.cpp
  SpecialForms.cpp
  Stages.cpp
  SyntaxRules.cpp
  Values.cpp
  Import.cpp)
