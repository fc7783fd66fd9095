espalier_add_sources(F18ADialect.cpp F18AOps.cpp F18AProgram.cpp)
