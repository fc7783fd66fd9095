// RUN: echo 10 | espalier run %s --target=native --check -O0 | FileCheck %s --match-full-lines
// RUN: echo 10 | espalier run %s --target=native | FileCheck %s --match-full-lines

func.func @factorial(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %small = arith.cmpi sle, %n, %c1 : index
  cf.cond_br %small, ^exit(%c1 : index), ^recurse
^recurse:
  %less = arith.subi %n, %c1 : index
  %rest = func.call @factorial(%less) : (index) -> index
  %product = arith.muli %n, %rest : index
  cf.br ^exit(%product : index)
^exit(%result: index):
  return %result : index
}

func.func @main(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index

  // CHECK: 3628800
  %factorial = func.call @factorial(%n) : (index) -> index
  dataflow.write %factorial : index

  // Carried values change all at once.
  // CHECK-NEXT: 55
  %fib:2 = scf.for %i = %c0 to %n step %c1 iter_args(%b = %c1, %a = %c0) -> (index, index) {
    %sum = arith.addi %a, %b : index
    scf.yield %sum, %b : index, index
  }
  dataflow.write %fib#1 : index

  // CHECK-NEXT: 200
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %many = arith.constant 200 : i8
  %trips = scf.for unsigned %i = %zero to %many step %one iter_args(%k = %c0) -> index : i8 {
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  dataflow.write %trips : index

  // CHECK-NEXT: 16
  %power = scf.while (%p = %c1) : (index) -> index {
    %below = arith.cmpi ult, %p, %n : index
    scf.condition(%below) %p : index
  } do {
  ^bb0(%p: index):
    %twice = arith.addi %p, %p : index
    scf.yield %twice : index
  }
  dataflow.write %power : index

  // CHECK-NEXT: 450
  %total = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) init (%c0) -> index {
    scf.reduce(%j : index) {
    ^bb0(%x: index, %y: index):
      %sum = arith.addi %x, %y : index
      scf.reduce.return %sum : index
    }
  }
  dataflow.write %total : index

  // CHECK-NEXT: 1
  %chosen = scf.index_switch %n -> index
  case 3 { scf.yield %c0 : index }
  case 10 { scf.yield %c1 : index }
  default { scf.yield %n : index }
  dataflow.write %chosen : index

  // CHECK-NEXT: 16
  %flag = arith.index_cast %n : index to i32
  %switched = scf.execute_region -> index {
    cf.switch %flag : i32, [default: ^exit(%c0 : index), 10: ^exit(%power : index)]
  ^exit(%value: index):
    scf.yield %value : index
  }
  dataflow.write %switched : index

  // Affine division rounds down, and its remainder is not negative.
  // CHECK-NEXT: -3
  // CHECK-NEXT: 2
  // CHECK-NEXT: 3
  %floor = affine.apply affine_map<()[n] -> ((-n) floordiv 4)>()[%n]
  %mod = affine.apply affine_map<()[n] -> ((-n) mod 4)>()[%n]
  %least = affine.min affine_map<()[n] -> (n, n ceildiv 4, 7)>()[%n]
  dataflow.write %floor : index
  dataflow.write %mod : index
  dataflow.write %least : index

  // CHECK-NEXT: 4
  // CHECK-NEXT: 8
  // CHECK-NOT: {{.+}}
  affine.for %i = max affine_map<()[n] -> (n - 8, 1)>()[%n] to %n step 2 {
    affine.if affine_set<(i) : (i mod 4 == 0)>(%i) {
      dataflow.write %i : index
    }
  }
  return
}
