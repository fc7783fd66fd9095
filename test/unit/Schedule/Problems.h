//===- Problems.h - Problems for the scheduler's tests ----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TEST_UNIT_SCHEDULE_PROBLEMS_H
#define ESPALIER_TEST_UNIT_SCHEDULE_PROBLEMS_H

#include "passes/Schedule/Problem.h"

namespace espalier::schedule::test {

/// `steps` steps of a 12th-order multistep integration of `bodies` bodies under
/// gravitation, in one block.
Problem makeIntegration(unsigned bodies, unsigned steps,
                        bool mayReassociate = false);

/// A program that ends, with loops, branches, calls, arrays, queues and checks.
/// If `variesMachine`, its latencies and buses are random too.
Problem makeRandomProblem(uint64_t seed, bool variesMachine);

} // namespace espalier::schedule::test

#endif // ESPALIER_TEST_UNIT_SCHEDULE_PROBLEMS_H
