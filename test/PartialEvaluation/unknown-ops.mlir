// RUN: espalier-opt %s --espalier-partial-evaluate --allow-unregistered-dialect --split-input-file | FileCheck %s

func.func private @external(memref<i8>)

// The array that is passed is stored first and loaded again; the other is not.
// CHECK-LABEL: @external_call
// CHECK-NEXT: %[[A:.*]] = memref.alloca
// CHECK-NEXT: memref.store %arg0, %[[A]]
// CHECK-NEXT: call @external(%[[A]])
// CHECK-NEXT: %[[V:.*]] = memref.load %[[A]]
// CHECK-NEXT: "other.op"()
// CHECK-NEXT: %[[W:.*]] = memref.load %[[A]]
// CHECK-NEXT: return %[[V]], %[[W]], %arg0
func.func @external_call(%x: i8) -> (i8, i8, i8) {
  %a = memref.alloca() : memref<i8>
  %b = memref.alloca() : memref<i8>
  memref.store %x, %a[] : memref<i8>
  memref.store %x, %b[] : memref<i8>
  call @external(%a) : (memref<i8>) -> ()
  %v = memref.load %a[] : memref<i8>
  "other.op"() : () -> ()
  %w = memref.load %a[] : memref<i8>
  %u = memref.load %b[] : memref<i8>
  return %v, %w, %u : i8, i8, i8
}

// CHECK-LABEL: @view
// CHECK: memref.store %arg0, %[[A:.*]][%c1]
// CHECK: memref.store %arg1
// CHECK-NEXT: %[[V:.*]] = memref.load %[[A]][%c1]
// CHECK-NEXT: return %[[V]]
func.func @view(%x: i8, %y: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca() : memref<2xi8>
  memref.store %x, %a[%c1] : memref<2xi8>
  %view = memref.subview %a[1][1][1] : memref<2xi8> to memref<1xi8, strided<[1], offset: 1>>
  memref.store %y, %view[%c0] : memref<1xi8, strided<[1], offset: 1>>
  %v = memref.load %a[%c1] : memref<2xi8>
  return %v : i8
}

// CHECK-LABEL: @arguments_may_alias
// CHECK-COUNT-2: memref.store
// CHECK-NEXT: memref.load %arg0
func.func @arguments_may_alias(%a: memref<i8>, %b: memref<i8>, %x: i8, %y: i8) -> i8 {
  memref.store %x, %a[] : memref<i8>
  memref.store %y, %b[] : memref<i8>
  %v = memref.load %a[] : memref<i8>
  return %v : i8
}

// -----

// A region may use any value or symbol in sight, any number of times.
// CHECK: memref.global "private" @g : memref<i8> = dense<2>
// CHECK: func.func private @bump
// CHECK: func.func @main
// CHECK: "other.repeat"
// CHECK-NEXT: call @bump(%c2_i8)
// CHECK: %[[V:.*]] = memref.load
// CHECK-NEXT: return %[[V]]
memref.global "private" @g : memref<i8> = dense<0>
func.func private @bump(%x: i8) {
  %g = memref.get_global @g : memref<i8>
  memref.store %x, %g[] : memref<i8>
  return
}
func.func @main() -> i8 {
  %one = arith.constant 1 : i8
  %two = arith.addi %one, %one : i8
  call @bump(%two) : (i8) -> ()
  "other.repeat"() ({
    func.call @bump(%two) : (i8) -> ()
    "other.end"() : () -> ()
  }, {}) : () -> ()
  %g = memref.get_global @g : memref<i8>
  %v = memref.load %g[] : memref<i8>
  return %v : i8
}

// -----

// A function whose address is taken may be called from anywhere.
// CHECK: func.func private @callback
// CHECK: func.func @main
// CHECK: call @run
// CHECK-NEXT: memref.load
memref.global "private" @g : memref<i8> = dense<0>
func.func private @run(() -> ())
func.func private @callback() {
  %one = arith.constant 1 : i8
  %g = memref.get_global @g : memref<i8>
  memref.store %one, %g[] : memref<i8>
  return
}
func.func @main() -> i8 {
  %f = func.constant @callback : () -> ()
  call @run(%f) : (() -> ()) -> ()
  %g = memref.get_global @g : memref<i8>
  %v = memref.load %g[] : memref<i8>
  return %v : i8
}

// -----

// Later passes may treat a public function's unknown ops by its name or type.
// CHECK-LABEL: @calls
// CHECK-NEXT: call @public(%arg0)
// CHECK-NEXT: "other.print"(%arg0)
// CHECK-NEXT: return
func.func @calls(%x: i8) {
  call @public(%x) : (i8) -> ()
  call @private(%x) : (i8) -> ()
  return
}
func.func @public(%x: i8) {
  "other.print"(%x) : (i8) -> ()
  return
}
func.func private @private(%x: i8) {
  "other.print"(%x) : (i8) -> ()
  return
}

// -----

// CHECK-LABEL: @vectors
// CHECK: call @cast
func.func @vectors() -> vector<3xi16> {
  %x = arith.constant dense<[1, 2]> : vector<2xi24>
  %y = call @cast(%x) : (vector<2xi24>) -> vector<3xi16>
  return %y : vector<3xi16>
}
func.func @cast(%x: vector<2xi24>) -> vector<3xi16> {
  %y = vector.bitcast %x : vector<2xi24> to vector<3xi16>
  return %y : vector<3xi16>
}
