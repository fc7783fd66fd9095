//===- stages.c - The work that all contestants share ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "stages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int64_t readClock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t work(int64_t nanoseconds, int64_t item) {
  if (nanoseconds > 0) {
    int64_t end = readClock(CLOCK_THREAD_CPUTIME_ID) + nanoseconds;
    while (readClock(CLOCK_THREAD_CPUTIME_ID) < end)
      ;
  }
  return (int64_t)(3 * (uint64_t)item + 1);
}

double now(void) { return 1e-9 * (double)readClock(CLOCK_MONOTONIC); }

/// Each process of a job tells its own peak of memory.
__attribute__((destructor)) static void reportPeak(void) {
  FILE *status = fopen("/proc/self/status", "r");
  char line[256];
  while (fgets(line, sizeof line, status))
    if (strstr(line, "VmHWM") == line)
      fputs(line, stderr);
  fclose(status);
}
