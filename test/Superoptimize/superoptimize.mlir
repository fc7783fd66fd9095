// RUN: espalier-opt %s --espalier-superoptimize --mlir-print-debuginfo --mlir-print-local-scope > %t
// RUN: FileCheck %s < %t
// RUN: espalier-opt %s --espalier-superoptimize --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   --mlir-disable-threading | diff %t -
// RUN: espalier-opt %s --espalier-superoptimize='effort=2 objective=size seed=7' --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s
// RUN: espalier-opt %s --espalier-superoptimize=remarks=true -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK

f18a.chip {
  // x - (x & y) is x & ~y, and the new code keeps the locations of the old.
  // CHECK-LABEL: f18a.node 701
  // CHECK-NEXT: f18a.fetch_b
  // CHECK-NEXT: f18a.fetch_b
  // CHECK-NEXT: f18a.not loc("minus")
  // CHECK-NEXT: f18a.and loc("mask")
  // CHECK-NEXT: f18a.store_b
  // CHECK-NEXT: f18a.jump warm
  // REMARK: remark: node 701: 5 -> 3 words; {{[0-9]+}} windows, {{[1-9]}} rewrites proved, 0 refuted, 0 unknown
  f18a.node 701 b up {
    f18a.fetch_b
    f18a.fetch_b
    f18a.over
    f18a.and loc("mask")
    f18a.not loc("minus")
    f18a.literal 1
    f18a.add
    f18a.add
    f18a.store_b
    f18a.jump warm
  }

  // A already holds the port, and nothing lies beneath the unused word, but the
  // word must still be read.
  // CHECK-LABEL: f18a.node 702
  // CHECK-NEXT: f18a.label @loop
  // CHECK-NEXT: f18a.fetch loc
  // CHECK-NEXT: f18a.fetch loc
  // CHECK-NEXT: f18a.store_b
  // CHECK-NEXT: f18a.jump @loop
  // REMARK: remark: node 702: 4 -> 2 words
  f18a.node 702 a left b right {
    f18a.label @loop
    f18a.literal left
    f18a.set_a
    f18a.fetch
    f18a.drop
    f18a.fetch
    f18a.store_b
    f18a.jump @loop
  }

  // CHECK-LABEL: f18a.node 703
  // CHECK-NEXT: f18a.dup
  // CHECK-NEXT: f18a.drop
  // CHECK-NEXT: f18a.call left
  // REMARK: remark: node 703 is left alone: it branches to a port
  f18a.node 703 {
    f18a.dup
    f18a.drop
    f18a.call left
    f18a.jump warm
  }
}
