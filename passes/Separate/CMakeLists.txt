espalier_add_sources(CheckNetwork.cpp Rehearsal.cpp Separate.cpp)
