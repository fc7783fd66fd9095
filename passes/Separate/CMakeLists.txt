espalier_add_sources(CheckNetwork.cpp Ports.cpp Rehearsal.cpp Separate.cpp)
