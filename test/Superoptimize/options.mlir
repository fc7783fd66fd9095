// RUN: not espalier-opt %s --espalier-superoptimize=effort=3 2>&1 | FileCheck %s --check-prefix=EFFORT
// RUN: not espalier-opt %s --espalier-superoptimize=objective=speed 2>&1 | FileCheck %s --check-prefix=OBJECTIVE

// EFFORT: error: the effort must be 1 or 2, but is 3
// OBJECTIVE: error: the objective must be time, size or energy, but is 'speed'
f18a.chip {
}
