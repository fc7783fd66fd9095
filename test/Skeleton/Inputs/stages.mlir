func.func private @f(%n: i32, %i: i32) -> (i32, i1, i32) {
  %one = arith.constant 1 : i32
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi slt, %i, %n : i32
  return %next, %more, %i : i32, i1, i32
}
func.func private @g(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  return %square : i32
}
func.func private @sum(%before: i32, %x: i32) -> (i32, i32) {
  %after = arith.addi %before, %x : i32
  return %after, %after : i32, i32
}
func.func private @h(%x: i32) {
  dataflow.write %x : i32
  return
}
