espalier_add_sources(
  GA144Pipeline.cpp
  InputPipeline.cpp
  NativePipeline.cpp
  Registration.cpp
)
espalier_add_sources(GA144Pipeline.cpp NativePipeline.cpp Registration.cpp)
espalier_add_sources(ToolkitPipeline.cpp)
