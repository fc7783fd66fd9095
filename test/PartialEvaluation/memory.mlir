// RUN: espalier-opt %s --espalier-partial-evaluate=unroll-budget=4 --split-input-file | FileCheck %s

// Static indices need no memory, in any rank and through a copy.
// CHECK-LABEL: module {
// CHECK: func.func @main
// CHECK-NEXT: return %arg0
func.func @main(%x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<2x3xi8>
  %b = memref.alloca() : memref<2x3xi8>
  memref.store %x, %a[%c1, %c1] : memref<2x3xi8>
  memref.copy %a, %b : memref<2x3xi8> to memref<2x3xi8>
  memref.dealloc %a : memref<2x3xi8>
  %r = memref.load %b[%c1, %c1] : memref<2x3xi8>
  return %r : i8
}

// -----

// A loop that builds a table becomes data, and static loads still fold.
// CHECK-LABEL: module {
// CHECK: memref.global "private" constant @table : memref<6xindex, #spatial.partition<3>> = dense<[0, 1, 4, 9, 16, 25]>
// CHECK-NOT: scf.for
// CHECK: %[[V:.*]] = memref.load
// CHECK-NEXT: return %[[V]], %c25
!table = memref<6xindex, #spatial.partition<3>>
func.func @main(%k: index) -> (index, index) {
  %t = memref.alloca() : !table
  affine.for %i = 0 to 6 {
    %square = arith.muli %i, %i : index
    affine.store %square, %t[%i] : !table
  }
  %v = memref.load %t[%k] : !table
  %last = affine.load %t[5] : !table
  return %v, %last : index, index
}

// -----

// A store at a run-time index may change any element.
// CHECK-LABEL: module {
// CHECK: memref.global "private" @g : memref<3xi8> = dense<[1, 7, 3]>
// CHECK: memref.store %arg1, %[[G:.*]][%arg0]
// CHECK-NEXT: %[[V:.*]] = memref.load %[[G]][%c1]
// CHECK-NEXT: return %[[V]], %arg1
memref.global "private" @g : memref<3xi8> = dense<[1, 2, 3]>
func.func @main(%k: index, %x: i8) -> (i8, i8) {
  %c7 = arith.constant 7 : i8
  %g = memref.get_global @g : memref<3xi8>
  affine.store %c7, %g[1] : memref<3xi8>
  memref.store %x, %g[%k] : memref<3xi8>
  %a = affine.load %g[1] : memref<3xi8>
  %b = memref.load %g[%k] : memref<3xi8>
  return %a, %b : i8, i8
}

// -----

// An array that is created many times is set each time, by a loop.
// CHECK-LABEL: module {
// CHECK-NOT: memref.global
// CHECK: %[[A:.*]] = memref.alloca
// CHECK: scf.for
// CHECK: scf.for %[[I:.*]] = {{.*}} to %c50
// CHECK-NEXT: memref.store %c0_i8, %[[A]][%[[I]]]
func.func @main(%n: index, %x: i8) {
  %zero = arith.constant 0 : i8
  affine.for %k = 0 to %n {
    %a = memref.alloca() : memref<50xi8>
    affine.for %i = 0 to 50 {
      affine.store %zero, %a[%i] : memref<50xi8>
    }
    memref.store %x, %a[%k] : memref<50xi8>
    %v = affine.load %a[3] : memref<50xi8>
    dataflow.write %v : i8
  }
  return
}

// -----

// An array that ends up in memory is not passed through a branch first.
// CHECK-LABEL: module {
// CHECK: scf.if %arg0 {
// CHECK-NEXT: scf.for
memref.global "private" @g : memref<50xi8> = dense<1>
func.func @main(%c: i1, %k: index) -> i8 {
  %zero = arith.constant 0 : i8
  %g = memref.get_global @g : memref<50xi8>
  scf.if %c {
    affine.for %i = 0 to 50 {
      affine.store %zero, %g[%i] : memref<50xi8>
    }
  }
  %v = memref.load %g[%k] : memref<50xi8>
  return %v : i8
}

// -----

// Overwritten stores, last stores and arrays that are never read go.
// CHECK-LABEL: module {
// CHECK: func.func @main
// CHECK-NEXT: %[[A:.*]] = memref.alloca
// CHECK-NEXT: memref.store %arg3, %[[A]][%arg0]
// CHECK-NEXT: memref.load %[[A]][%arg1]
// CHECK-NEXT: return
func.func @main(%i: index, %j: index, %x: i8, %y: i8) -> i8 {
  %a = memref.alloca() : memref<8xi8>
  %unread = memref.alloc() : memref<8xi8>
  memref.store %x, %unread[%i] : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  memref.store %y, %a[%i] : memref<8xi8>
  %v = memref.load %a[%j] : memref<8xi8>
  memref.store %x, %a[%j] : memref<8xi8>
  memref.dealloc %unread : memref<8xi8>
  return %v : i8
}

// -----

// Size alone costs nothing.
// CHECK-LABEL: module {
// CHECK: memref.global "private" @huge : memref<4000000000xi8> = dense<1>
// CHECK: scf.for {{.*}} to %c2000000
// CHECK: return %{{.*}}, %c1_i8
memref.global "private" @huge : memref<4000000000xi8> = dense<1>
func.func @main(%k: index) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %g = memref.get_global @huge : memref<4000000000xi8>
  %first = affine.load %g[3999999999] : memref<4000000000xi8>
  affine.for %i = 0 to 2000000 {
    affine.store %zero, %g[%i] : memref<4000000000xi8>
  }
  %v = memref.load %g[%k] : memref<4000000000xi8>
  return %v, %first : i8, i8
}

// -----

// With a second entry, a global may hold anything.
// CHECK-LABEL: module {
// CHECK: func.func @set
// CHECK: memref.store
// CHECK: func.func @main
// CHECK: memref.load
memref.global "private" @g : memref<i8> = dense<1>
func.func @set(%x: i8) {
  %g = memref.get_global @g : memref<i8>
  memref.store %x, %g[] : memref<i8>
  return
}
func.func @main() -> i8 {
  %g = memref.get_global @g : memref<i8>
  %v = memref.load %g[] : memref<i8>
  return %v : i8
}
