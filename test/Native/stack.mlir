// Neither a large array nor many small ones overflow the stack.
// RUN: echo 300000 | espalier run %s --target=native -O0 | FileCheck %s
// CHECK: {{^}}300000{{$}}

// RUN: espalier-opt %s --espalier-lower-entry --espalier-lower-to-host \
// RUN:   | FileCheck %s --check-prefix=IR

// IR-LABEL: func.func @user.main
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // IR: memref.alloca() : memref<2xindex>
  %small = memref.alloca() : memref<2xindex>
  // IR: %[[LARGE:.*]] = memref.alloc() : memref<4000000xindex>
  %large = memref.alloca() : memref<4000000xindex>
  // IR: scf.while
  %count = scf.while (%i = %c0) : (index) -> index {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    // IR: %[[LOCAL:.*]] = memref.alloc() : memref<256xindex>
    %local = memref.alloca() : memref<256xindex>
    memref.store %c1, %local[%c1] : memref<256xindex>
    %step = memref.load %local[%c1] : memref<256xindex>
    %next = arith.addi %i, %step : index
    // IR: memref.dealloc %[[LOCAL]]
    // IR-NEXT: scf.yield
    scf.yield %next : index
  }
  memref.store %count, %large[%n] : memref<4000000xindex>
  %result = memref.load %large[%n] : memref<4000000xindex>
  // IR: memref.dealloc %[[LARGE]]
  // IR-NEXT: return
  return %result : index
}
