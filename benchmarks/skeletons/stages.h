//===- stages.h - The work that all contestants share ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_BENCHMARKS_SKELETONS_STAGES_H
#define ESPALIER_BENCHMARKS_SKELETONS_STAGES_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Uses so much processor time, however the threads share the processors, and
/// returns `3 * item + 1`.
int64_t work(int64_t nanoseconds, int64_t item);

/// The wall clock, in seconds.
double now(void);

#ifdef __cplusplus
}
#endif

#endif // ESPALIER_BENCHMARKS_SKELETONS_STAGES_H
