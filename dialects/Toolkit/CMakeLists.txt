espalier_add_sources(ExportProgram.cpp ImportProgram.cpp ToolkitDialect.cpp)
