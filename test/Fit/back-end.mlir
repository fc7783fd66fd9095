// RUN: espalier-opt %s --espalier-use-ga144 --espalier-fit=remarks 2>&1 | FileCheck %s
// RUN: not espalier-opt %s --espalier-use-ga144 --espalier-fit='back-end=builtin.module(espalier-separate)' 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: espalier-opt %s --espalier-use-ga144 --espalier-fit='remarks back-end=builtin.module(espalier-separate,espalier-lower-to-f18a)' 2>&1 | FileCheck %s

// SHORT: error: the back end gave code for only 0 of 1 cores

// The back end runs on a clone, so the module stays partitioned.
// CHECK: remark: attempt 1: 1 partitions on 1 cores, 0 words too many
// CHECK: spatial.place 0 at
// CHECK: spatial.compute on 0
func.func @main() {
  %x = dataflow.read : i18
  dataflow.write %x : i18
  return
}
