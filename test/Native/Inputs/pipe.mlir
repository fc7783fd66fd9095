// In: numbers, up to a 0. A negative one makes the C stage misbehave.

func.func private @numbers() -> (i1, i64) {
  %zero = arith.constant 0 : i64
  %x = dataflow.read : i64
  %more = arith.cmpi ne, %x, %zero : i64
  return %more, %x : i1, i64
}

func.func private @misbehave(i64) -> i64

func.func private @show(%x: i64) {
  %one = arith.constant 1 : i64
  %top = arith.constant 60 : i64
  %divisor = arith.subi %x, %one : i64
  %quotient = arith.divsi %top, %divisor : i64
  dataflow.write %quotient : i64
  return
}

func.func @main() {
  dataflow.print "before "
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @numbers
      skeleton.seq @misbehave
      skeleton.seq @show
    }
  }
  dataflow.print "after\n"
  return
}
