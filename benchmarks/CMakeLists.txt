espalier_add_executable(bench-emulator bench-emulator.cpp)
espalier_add_executable(bench-toolkit-emulator bench-toolkit-emulator.cpp)
espalier_add_executable(bench-placement bench-placement.cpp)
