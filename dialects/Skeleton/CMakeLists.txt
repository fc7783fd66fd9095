espalier_add_sources(Items.cpp SkeletonOps.cpp)
