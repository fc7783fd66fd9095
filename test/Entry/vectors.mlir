// DEFINE: %{run} = echo 1 2 3 4 5 6 7 8 10 1 2 3 4 5 6 7 8 9 10 2 | espalier run %s --check
// RUN: %{run} --target=native | tr '\n' ' ' | FileCheck %s
// RUN: %{run} --target=toolkit --processors=1

// CHECK: 31.5 71.5 71.5 175.5 385 4 8 7 1 4 58 80 4611686019492741120 4647714816524288000
// CHECK-SAME: 4665729215040061440 4683743613553737728 107 4 58 80 16 4 58 80 64 8 4 15.231546401977539
// CHECK-SAME: 17.8885440826416 11.313708305358887 5.656854152679443 21.540658950805664 25.298221588134766 10 1 4
// CHECK-SAME: 9 16 26 40 58 80 107 140

#m = [affine_map<(i,j,k)->(i,k)>, affine_map<(i,j,k)->(k,j)>, affine_map<(i,j,k)->(i,j)>]
func.func @main(%a: vector<2x4xf32>, %m: memref<?xf32>, %k: index) -> (vector<2x2xf32>, f32, vector<2xf32>, f32, vector<4xf32>, vector<2x2xi64>, vector<4xf32>, vector<4xf32>, f32, vector<2x4xf32>, memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %z = arith.constant 0.0 : f32
  %t = vector.transpose %a, [1,0] : vector<2x4xf32> to vector<4x2xf32>
  %acc = arith.constant dense<1.5> : vector<2x2xf32>
  %p = vector.contract {indexing_maps=#m, iterator_types=["parallel","parallel","reduction"]} %a, %t, %acc : vector<2x4xf32>, vector<4x2xf32> into vector<2x2xf32>
  %n = memref.dim %m, %c0 : memref<?xf32>
  %v0 = vector.broadcast %z : f32 to vector<4xf32>
  %s = scf.for %i = %c0 to %n step %c4 iter_args(%x = %v0) -> vector<4xf32> {
    %v = vector.transfer_read %m[%i], %z : memref<?xf32>, vector<4xf32>
    %y = vector.fma %v, %v, %x : vector<4xf32>
    vector.transfer_write %y, %m[%i] : vector<4xf32>, memref<?xf32>
    scf.yield %y : vector<4xf32>
  }
  %r = vector.reduction <add>, %s : vector<4xf32> into f32
  %z2 = arith.constant dense<0.0> : vector<2xf32>
  %mr = vector.multi_reduction <maximumf>, %a, %z2 [1] : vector<2x4xf32> to vector<2xf32>
  %e = vector.extract %a[1, %k] : f32 from vector<2x4xf32>
  %mask = vector.create_mask %k : vector<4xi1>
  %ml = vector.maskedload %m[%c0], %mask, %s : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %b = vector.bitcast %a : vector<2x4xf32> to vector<2x2xi64>
  %sh = vector.shuffle %s, %ml [0, 5, 2, 7] : vector<4xf32>, vector<4xf32>
  %idx = arith.constant dense<[3,1,0,2]> : vector<4xi32>
  %g = vector.gather %m[%c0][%idx], %mask, %sh : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %mred = vector.mask %mask { vector.reduction <mul>, %g : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %o = vector.outerproduct %mr, %g : vector<2xf32>, vector<4xf32>
  %q = math.sqrt %o : vector<2x4xf32>
  return %p, %r, %mr, %e, %ml, %b, %sh, %g, %mred, %q, %m : vector<2x2xf32>, f32, vector<2xf32>, f32, vector<4xf32>, vector<2x2xi64>, vector<4xf32>, vector<4xf32>, f32, vector<2x4xf32>, memref<?xf32>
}
