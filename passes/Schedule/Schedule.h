//===- Schedule.h - The Toolkit's scheduler ---------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_SCHEDULE_H
#define ESPALIER_PASSES_SCHEDULE_SCHEDULE_H

#include "passes/Schedule/Problem.h"

namespace espalier::schedule {

struct Options {
  /// 0 searches only if the code would not fit otherwise, 1 searches briefly,
  /// and 2 at length.
  unsigned optLevel = 1;
  uint64_t seed = 1;
  /// If false, single operations go to processors by critical path alone.
  bool formRegions = true;
  /// Where the results of searches are kept between runs, if not empty.
  std::string cacheDirectory = {};
};

/// One copy of a variable: a register, or else a word of memory.
struct Home {
  toolkit::Place place;
  uint8_t reg = toolkit::noRegister;
};

/// How much a graph could do at once, given a free processor for every task,
/// one cycle for every operation, and free communication.
struct Parallelism {
  unsigned tasks = 0;
  /// The number of operations that run in each cycle.
  std::vector<unsigned> profile;
};

struct BlockSchedule {
  /// The bundles that it takes, which may be none.
  unsigned address = 0;
  unsigned cycles = 0;
  unsigned operations = 0;
  /// The longest chain of latencies, without loads or communication.
  unsigned criticalPath = 0;
  /// No schedule of these operations on the whole machine is shorter.
  unsigned lowerBound = 0;
  unsigned busWords = 0;
  Parallelism ofOperations, ofRegions;
  bool isFromCache = false;
  /// The plain variables whose homes hold their values at its start and end.
  std::vector<VariableId> liveIn, liveOut;
  /// By cycle. Their addresses do not tell them from those of other arrays.
  std::vector<std::pair<unsigned, ArrayId>> wholeBankAccesses;
};

struct Schedule {
  /// Has its machine, code, data and symbols; the rest is the caller's to fill.
  /// Only labels are symbols: addresses of data are plain numbers. The code may
  /// be longer than the control store. Its machine has one processor if that is
  /// fastest and no assembly takes part.
  toolkit::Program program;
  /// The host's variables have exactly one home, in memory.
  std::vector<llvm::SmallVector<Home, 1>> variables;
  /// The constants and inputs that are kept in variables of their own, which
  /// follow those of the problem.
  std::vector<Node> invariants;
  /// The first word of each copy.
  std::vector<llvm::SmallVector<toolkit::Place, 1>> arrays;
  std::vector<unsigned> capacities;
  /// By function and block.
  std::vector<std::vector<BlockSchedule>> blocks;
};

/// Minimises the blocks' cycles, weighted by frequency. Fails only if the data
/// does not fit the banks.
llvm::Expected<Schedule> solve(const Problem &problem, const Options &options);

/// Fails unless the code of every block does what its nodes say.
llvm::Error check(const Problem &problem, const Schedule &schedule);

/// Describes each block's parallelism, and its distance from its lower bound.
void printAnalysis(const Problem &problem, const Schedule &schedule,
                   llvm::raw_ostream &os);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_SCHEDULE_H
