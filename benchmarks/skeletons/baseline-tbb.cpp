//===- baseline-tbb.cpp - Pipes and farms with oneTBB ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Usage: baseline-tbb pipe STAGES | farm WORKERS | nested FARMS WORKERS
//
// A farm of any shape is one parallel filter. It takes trials from standard
// input, and prints their results, as skeletons.py describes.
//
//===----------------------------------------------------------------------===//

#include "stages.h"

#include <iomanip>
#include <iostream>
#include <string>
#include <tbb/parallel_pipeline.h>

/// Enough items in flight for the longest pipe.
constexpr size_t tokens = 64;

int main(int argc, char **argv) {
  using enum tbb::filter_mode;
  bool isPipe = std::string(argv[1]) == "pipe";
  int middleStages = isPipe ? std::stoi(argv[2]) - 2 : 1;
  int64_t items = 0, sourceTime = 0, stageTime = 0, sinkTime = 0;
  while (std::cin >> items >> sourceTime >> stageTime >> sinkTime && items) {
    alignas(64) int64_t next = 0;
    alignas(64) uint64_t sum = 0;
    double start = now();
    auto chain = tbb::make_filter<void, int64_t>(
        serial_in_order, [=, &next](tbb::flow_control &flow) -> int64_t {
          if (next < items)
            return work(sourceTime, next++);
          flow.stop();
          return 0;
        });
    for (int stage = 0; stage < middleStages; ++stage)
      chain = chain & tbb::make_filter<int64_t, int64_t>(
                          isPipe ? serial_in_order : parallel,
                          [=](int64_t item) { return work(stageTime, item); });
    tbb::parallel_pipeline(
        tokens,
        chain & tbb::make_filter<int64_t, void>(
                    isPipe ? serial_in_order : serial_out_of_order,
                    [=, &sum](int64_t item) { sum += work(sinkTime, item); }));
    std::cout << int64_t(sum) << '\n'
              << std::setprecision(9) << now() - start << '\n';
  }
}
