espalier_add_sources(ChipDebuggee.cpp Debugger.cpp ToolkitDebuggee.cpp)
