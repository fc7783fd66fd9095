// DEFINE: %{run} = echo 2000 12 1 2 3 4 5 6 7 8 9 10 11 12 | espalier run %s --check
// RUN: %{run} --target=native | tr '\n' ' ' | FileCheck %s
// RUN: %{run} --target=toolkit --processors=1

// CHECK: 12 42.4633509104863 43.4633509104863 44.46335091048631 45.463350910486334
// CHECK-SAME: 46.463350910486334 47.46335091048634 48.46335091048631 49.46335091048633 50.4633509104863
// CHECK-SAME: 51.46335091048632 52.46335091048633 53.46335091048632 575.5602109258359 575.5602109258358 42 43 44
// CHECK-SAME: 45

func.func private @rev(%a: tensor<?xf64>) -> tensor<?xf64> {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %n = tensor.dim %a, %c0 : tensor<?xf64>
  %r = tensor.generate %n { ^bb0(%i: index):
    %m = index.sub %n, %c1
    %j = index.sub %m, %i
    %x = tensor.extract %a[%j] : tensor<?xf64>
    %y = tensor.extract %a[%c0] : tensor<?xf64>
    %h = arith.constant 0.001 : f64
    %w = arith.mulf %y, %h : f64
    %s = arith.addf %x, %w : f64
    tensor.yield %s : f64 } : tensor<?xf64>
  return %r : tensor<?xf64>
}
func.func private @sum(%a: tensor<?xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %a, %c0 : tensor<?xf64>
  %one = arith.cmpi eq, %n, %c1 : index
  %r = scf.if %one -> f64 {
    %x = tensor.extract %a[%c0] : tensor<?xf64>
    scf.yield %x : f64
  } else {
    %h = arith.divui %n, %c2 : index
    %g = arith.subi %n, %h : index
    %l = tensor.extract_slice %a[0][%h][1] : tensor<?xf64> to tensor<?xf64>
    %u = tensor.extract_slice %a[%h][%g][1] : tensor<?xf64> to tensor<?xf64>
    %x = func.call @sum(%l) : (tensor<?xf64>) -> f64
    %y = func.call @sum(%u) : (tensor<?xf64>) -> f64
    %s = arith.addf %x, %y : f64
    scf.yield %s : f64
  }
  return %r : f64
}
func.func @main(%n: index, %u: tensor<?xf64>) -> (tensor<?xf64>, f64, f64, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %t = %c0 to %n step %c1 iter_args(%a = %u) -> tensor<?xf64> {
    %b = func.call @rev(%a) : (tensor<?xf64>) -> tensor<?xf64>
    scf.yield %b : tensor<?xf64>
  }
  %s = func.call @sum(%r) : (tensor<?xf64>) -> f64
  %d = tensor.dim %r, %c0 : tensor<?xf64>
  %z = arith.constant 0.0 : f64
  %p = scf.parallel (%i) = (%c0) to (%d) step (%c1) init(%z) -> f64 {
    %x = tensor.extract %r[%i] : tensor<?xf64>
    scf.reduce(%x : f64) { ^bb0(%a: f64, %b: f64):
      %c = arith.addf %a, %b : f64
      scf.reduce.return %c : f64 }
  }
  %e = tensor.empty() : tensor<4xi32>
  %f = scf.forall (%i) in (4) shared_outs(%o = %e) -> tensor<4xi32> {
    %x = tensor.extract %r[%i] : tensor<?xf64>
    %y = arith.fptosi %x : f64 to i32
    %t = tensor.from_elements %y : tensor<1xi32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[%i][1][1] : tensor<1xi32> into tensor<4xi32> }
  }
  return %r, %s, %p, %f : tensor<?xf64>, f64, f64, tensor<4xi32>
}
