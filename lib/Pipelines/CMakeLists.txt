espalier_add_sources(GA144Pipeline.cpp NativePipeline.cpp Registration.cpp)
