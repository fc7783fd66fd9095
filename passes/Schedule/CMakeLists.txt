espalier_add_sources(
    Analysis.cpp Check.cpp Datapath.cpp Fingerprint.cpp Flow.cpp Graph.cpp Issue
        .cpp Layout.cpp Lifetimes.cpp Mover.cpp Packer.cpp PlanCache.cpp Rewrite
        .cpp Search.cpp Solve.cpp Spread.cpp Storage.cpp Timeline.cpp)
