//===- Semantics.h - What the F18A's data opcodes compute -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The emulator, the superoptimizer's search and its proofs all run this one
// definition. It never branches on a value and needs no more than 18 bits, so a
// value may be an integer, a vector of test cases or a solver's bit-vector.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_SEMANTICS_H
#define ESPALIER_TARGET_GA144_SEMANTICS_H

#include "espalier/Target/GA144/ISA.h"

#include "llvm/Support/Compiler.h"
#include "llvm/Support/ErrorHandling.h"

#include <utility>

namespace espalier::ga144 {

/// The circular cells below S or R. A pop erases nothing.
template <typename Value>
class Ring {
public:
  explicit Ring(const Value &fill)
      : cells{fill, fill, fill, fill, fill, fill, fill, fill} {}

  void push(const Value &value) {
    top = (top + 1) % ringCells;
    cells[top] = value;
  }
  Value pop() {
    return cells[std::exchange(top, (top + ringCells - 1) % ringCells)];
  }

  /// The cell that comes up after `depth` other pops.
  Value &operator[](unsigned depth) { return cells[(top - depth) % ringCells]; }
  const Value &operator[](unsigned depth) const {
    return cells[(top - depth) % ringCells];
  }

private:
  std::array<Value, ringCells> cells;
  unsigned top = 0;
};

/// The registers and stacks that data opcodes use. `carry` is 0 or 1.
template <typename Value>
struct Registers {
  explicit Registers(const Value &fill)
      : t(fill), s(fill), r(fill), a(fill), b(fill), carry(fill),
        dataRing(fill), returnRing(fill) {}

  void push(Value value) {
    dataRing.push(s);
    s = std::exchange(t, std::move(value));
  }
  Value pop() { return std::exchange(t, std::exchange(s, dataRing.pop())); }
  void pushReturn(Value value) {
    returnRing.push(std::exchange(r, std::move(value)));
  }
  Value popReturn() { return std::exchange(r, returnRing.pop()); }

  Value t, s, r, a, b, carry;
  Ring<Value> dataRing, returnRing;
};

/// The operations on concrete words that a Machine needs.
struct WordArithmetic {
  static constexpr Word constant(Word word) { return word; }
  static constexpr Word shiftLeft(Word word, unsigned n) { return word << n; }
  static constexpr Word shiftRight(Word word, unsigned n) { return word >> n; }
};

/// What `execute` runs on. Besides the members below, which `Registers` and
/// `WordArithmetic` supply in part, its values have `+`, `&`, `|` and `^`. They
/// may be wider than 18 bits; `execute` keeps the excess zero.
template <typename M>
concept Machine = requires(M m, decltype(m.t) value) {
  m.t = m.s = m.a = m.b = m.carry = value;
  m.push(m.pop());
  m.pushReturn(m.popReturn());
  value = m.constant(Word());
  value = m.shiftLeft(value, 1U);
  // A logical shift.
  value = m.shiftRight(value, 1U);
  // Memory and ports. The address has nine bits.
  value = m.load(value);
  m.store(/*address=*/value, value);
  // Whether bit 9 of P is set.
  bool(m.isExtended());
};

/// `address` after `@+`, `!+` or a fetch: seven bits count, and ports stay put.
template <typename Arithmetic, typename Value>
Value incrementAddress(Arithmetic &&m, const Value &address) {
  Value one = m.constant(1);
  Value step = (m.shiftRight(address, 8) & one) ^ one;
  return (address & m.constant(wordMask & ~0x7FU)) |
         ((address + step) & m.constant(0x7F));
}

namespace detail {

template <typename M, typename Value>
Value invert(M &m, const Value &value) {
  return value ^ m.constant(wordMask);
}

template <typename M, typename Value>
Value halve(M &m, const Value &value) {
  return m.shiftRight(value, 1) | (value & m.constant(signBit));
}

/// The carry out of bit 17 of an addition of `x` and `y` that gave `sum`.
template <typename M, typename Value>
Value getCarry(M &m, const Value &x, const Value &y, const Value &sum) {
  return m.shiftRight((x & y) | ((x | y) & invert(m, sum)), wordBits - 1);
}

template <typename M>
LLVM_ATTRIBUTE_ALWAYS_INLINE void add(M &m) {
  auto x = m.pop();
  auto y = m.t;
  if (!m.isExtended()) {
    m.t = (x + y) & m.constant(wordMask);
    return;
  }
  m.t = (x + y + m.carry) & m.constant(wordMask);
  m.carry = getCarry(m, x, y, m.t);
}

template <typename M>
LLVM_ATTRIBUTE_ALWAYS_INLINE void multiplyStep(M &m) {
  using Value = decltype(m.t);
  Value one = m.constant(1);
  Value adds = m.a & one;
  Value addend = m.s & (invert(m, adds) + one);
  // Half of the 19-bit sum, without ever forming the sum.
  Value odd = m.t ^ addend;
  Value half = (m.t & addend) + halve(m, odd);
  if (m.isExtended()) {
    Value carryIn = m.carry & adds;
    Value sum = m.t + addend + carryIn;
    m.carry = (m.carry ^ carryIn) | getCarry(m, m.t, addend, sum);
    half = half + (odd & carryIn);
    odd = odd ^ carryIn;
  }
  m.a = m.shiftRight(m.a, 1) | m.shiftLeft(odd & one, wordBits - 1);
  m.t = half & m.constant(wordMask);
}

} // namespace detail

/// Runs an opcode that does not involve P: any but the control opcodes, `@p`
/// and `!p`. A literal is `m.push(value)`.
template <Machine M>
LLVM_ATTRIBUTE_ALWAYS_INLINE void execute(M &m, Opcode opcode) {
  using Value = decltype(m.t);
  auto decode = [&](const Value &address) -> Value {
    return address & m.constant(addressMask);
  };
  switch (opcode) {
  case Opcode::FetchPlus:
    m.push(m.load(decode(m.a)));
    m.a = incrementAddress(m, m.a);
    return;
  case Opcode::FetchB:
    return m.push(m.load(decode(m.b)));
  case Opcode::Fetch:
    return m.push(m.load(decode(m.a)));
  case Opcode::StorePlus:
    m.store(decode(m.a), m.pop());
    m.a = incrementAddress(m, m.a);
    return;
  case Opcode::StoreB:
    return m.store(decode(m.b), m.pop());
  case Opcode::Store:
    return m.store(decode(m.a), m.pop());
  case Opcode::MultiplyStep:
    return detail::multiplyStep(m);
  case Opcode::ShiftLeft:
    m.t = m.shiftLeft(m.t, 1) & m.constant(wordMask);
    return;
  case Opcode::ShiftRight:
    m.t = detail::halve(m, m.t);
    return;
  case Opcode::Not:
    m.t = detail::invert(m, m.t);
    return;
  case Opcode::Add:
    return detail::add(m);
  case Opcode::And: {
    Value top = m.pop();
    m.t = m.t & top;
    return;
  }
  case Opcode::Xor: {
    Value top = m.pop();
    m.t = m.t ^ top;
    return;
  }
  case Opcode::Drop:
    m.pop();
    return;
  case Opcode::Dup:
    return m.push(m.t);
  case Opcode::Pop:
    return m.push(m.popReturn());
  case Opcode::Over:
    return m.push(m.s);
  case Opcode::GetA:
    return m.push(m.a);
  case Opcode::Nop:
    return;
  case Opcode::Push:
    return m.pushReturn(m.pop());
  case Opcode::SetB:
    m.b = decode(m.pop());
    return;
  case Opcode::SetA:
    m.a = m.pop();
    return;
  default:
    llvm_unreachable("the opcode involves P");
  }
}

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_SEMANTICS_H
