espalier_add_sources(
  CoreProof.cpp
  Invariant.cpp
  NodeRun.cpp
  Prove.cpp
  SourceRun.cpp
  Terms.cpp
)
