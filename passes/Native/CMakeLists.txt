espalier_add_sources(
  DropPlacement.cpp
  Guards.cpp
  LowerToHost.cpp
  Memory.cpp
  RuntimeCalls.cpp
  SplitBlocks.cpp
)
