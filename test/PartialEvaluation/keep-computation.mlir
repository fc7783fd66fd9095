// RUN: espalier-opt %s --espalier-partial-evaluate=keep-computation 2>&1 | FileCheck %s
// RUN: espalier-opt %s --espalier-partial-evaluate 2>&1 | FileCheck %s --check-prefix=DROP

// DROP: warning: the program has no output, so what it computes is removed; use --keep-computation to keep it
// DROP: module {
// DROP-NEXT: func.func @main() {
// DROP-NEXT: return

// CHECK-NOT: warning
// CHECK: memref.global "private" @gain : memref<i18> = dense<3>
// CHECK: memref.global "private" @data : memref<2xi18> = dense<[4, 5]>
// CHECK-DAG: %[[DATA:.*]] = memref.get_global @data
// CHECK-DAG: %[[GAIN:.*]] = memref.load %{{.*}}[]
// CHECK: %[[X:.*]] = memref.load %[[DATA]][%c1]
// CHECK-NEXT: %[[P:.*]] = arith.muli %[[X]], %[[GAIN]]
// CHECK-NEXT: dataflow.keep %[[GAIN]]
// CHECK-NEXT: dataflow.keep %[[DATA]]
// CHECK-NEXT: dataflow.keep %[[P]]
memref.global "private" @gain : memref<i18> = dense<3>
memref.global "private" @data : memref<2xi18> = dense<[4, 5]>
func.func @main() {
  %y = memref.alloca() : memref<i18>
  %gain = memref.get_global @gain : memref<i18>
  %data = memref.get_global @data : memref<2xi18>
  %k = memref.load %gain[] : memref<i18>
  %x = affine.load %data[1] : memref<2xi18>
  %p = arith.muli %x, %k : i18
  memref.store %p, %y[] : memref<i18>
  return
}
