espalier_add_sources(
  GA144Pipeline.cpp
  InputPipeline.cpp
  NativePipeline.cpp
  Registration.cpp
  ToolkitPipeline.cpp
)
