espalier_add_executable(bench-emulator bench-emulator.cpp)
