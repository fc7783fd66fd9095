espalier_add_sources(NativePipeline.cpp Registration.cpp)
