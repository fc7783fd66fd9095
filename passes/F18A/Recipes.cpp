//===- Recipes.cpp - Instruction sequences for arithmetic -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Recipes.h"

using namespace espalier;
using namespace espalier::f18a::codegen;
using enum ga144::Opcode;
using ga144::wordBits;

unsigned Primitive::getNumOperands() const {
  if (kind == ShiftPairByMore)
    return 3;
  return llvm::is_contained(
             {Copy, Discard, Not, ShiftLeft, ShiftRight, Scale, Delay, Sample},
             kind)
             ? 1
             : 2;
}

unsigned Primitive::getNumResults() const {
  if (kind == Discard || kind == Delay)
    return 0;
  return llvm::is_contained({MultiplyWide, Divide, Sample}, kind) ? 2 : 1;
}

bool Primitive::isCommutative() const {
  return llvm::is_contained({Add, And, Xor, Or, Multiply, MultiplyShift}, kind);
}

namespace {
using Body = llvm::function_ref<void()>;

/// Writes structured code, and works out how deep it takes the stacks.
class Writer {
public:
  explicit Writer(Primitive primitive)
      : primitive(primitive), dataDepth(primitive.getNumOperands()) {
    recipe.dataPeak = dataDepth;
  }

  Writer &add(std::initializer_list<Opcode> opcodes) {
    for (Opcode opcode : opcodes)
      append(Item::instruction(opcode));
    return *this;
  }
  Writer &literal(int64_t value) {
    append(Item::literal(Operand::constant(value)));
    return *this;
  }
  LabelId addLabel() { return recipe.numLabels++; }
  void place(LabelId label) { append(Item::label(label)); }
  void branch(Opcode opcode, LabelId label) {
    append(Item::branch(opcode, Operand::address(label)));
  }

  /// Writes code that runs `times` as often as what is around it.
  void weigh(float times, Body body) {
    float outer = std::exchange(frequency, frequency * times);
    body();
    frequency = outer;
  }

  /// Ends `body` with a `next` on the count in R.
  void loop(float trips, Body body) {
    LabelId head = addLabel();
    place(head);
    weigh(trips, [&] {
      body();
      branch(Next, head);
    });
  }

  /// Writes code whose time counts, which no later stage may rearrange.
  void timed(Body body) {
    append(Item::align());
    size_t begin = recipe.steps.size() - 1;
    body();
    for (Step &step : llvm::drop_begin(recipe.steps, begin))
      step.item.verbatim = !step.isLabel();
  }

  /// Runs `nops` nops until the count in R is used up.
  void idle(unsigned nops) {
    LabelId head = addLabel();
    place(head);
    while (nops--)
      add({Nop});
    branch(MicroNext, head);
  }

  /// Runs `opcode` `count` times, in a loop that holds `unroll` copies of it.
  Writer &repeat(Opcode opcode, unsigned count, unsigned unroll) {
    auto copies = [&](unsigned number) {
      while (number--)
        add({opcode});
    };
    if (unsigned trips = count / unroll; trips > 1) {
      literal(trips - 1).add({Push}).loop(trips, [&] { copies(unroll); });
      count %= unroll;
    }
    copies(count);
    return *this;
  }

  /// Runs `body` unless `opcode` branches.
  void skipping(Opcode opcode, Body body) {
    LabelId end = addLabel();
    branch(opcode, end);
    weigh(0.5, body);
    place(end);
  }

  /// ( flag -- ) Likewise, for a `body` that consumes the flag.
  void unless(Opcode opcode, Body body) {
    skipping(opcode, [&] {
      body();
      add({Dup});
    });
    add({Drop});
  }

  /// Runs one of two bodies by the sign of T, which stays.
  void bySign(Body negative, Body positive) {
    LabelId other = addLabel(), end = addLabel();
    branch(MinusIf, other);
    weigh(0.5, [&] {
      std::pair depths(dataDepth, returnDepth);
      negative();
      branch(Jump, end);
      std::tie(dataDepth, returnDepth) = depths;
      place(other);
      positive();
    });
    place(end);
  }

  Recipe finish() {
    if (primitive.kind == Primitive::Scale)
      recipe.numOnes = llvm::popcount(primitive.factor) - 1;
    recipe.keepsFirst = dataDepth > primitive.getNumResults();
    ga144::NodeProgram scratch;
    recipe.cost =
        measure({{}, recipe.steps, recipe.numLabels, {}, {}}, scratch);
    return std::move(recipe);
  }

private:
  void append(Item item) {
    recipe.steps.push_back(
        {item, frequency, uint8_t(dataDepth), uint8_t(returnDepth)});
    dataDepth += getDataEffect(item.opcode);
    returnDepth += getReturnEffect(item.opcode);
    recipe.dataPeak = std::max(recipe.dataPeak, dataDepth);
    recipe.returnPeak = std::max(recipe.returnPeak, returnDepth);
    recipe.clobbersA |= item.opcode == SetA;
  }

  Primitive primitive;
  Recipe recipe;
  unsigned dataDepth;
  unsigned returnDepth = 0;
  float frequency = 1;
};
} // namespace

/// What we expect of numbers that only the run decides.
static constexpr float typicalShift = 8;
static constexpr float typicalQuotientBits = 5;

static constexpr Word magnitudeMask = ga144::signBit - 1;

//===----------------------------------------------------------------------===//
// Shifts
//===----------------------------------------------------------------------===//

/// ( x n -- y ) Enters the loop at its `next`, so that it runs n times.
static void writeSmallShift(Writer &code, Body step) {
  LabelId test = code.addLabel();
  code.add({Push}).branch(Jump, test);
  code.loop(typicalShift, [&] {
    step();
    code.place(test);
  });
}

/// ( x n -- y ) Treats zero apart, so that the loop can be a micro-loop.
static void writeFastShift(Writer &code, Opcode shift) {
  code.unless(If, [&] {
    code.literal(-1).add({Add, Push});
    code.loop(2 * typicalShift, [&] { code.add({shift}); });
  });
}

/// ( x -- y ) Steps shift T into A, which is quicker than a long way left. With
/// zeros in A they add nothing.
static void writeShiftThroughA(Writer &code, unsigned amount) {
  code.add({Dup, Dup, Xor, SetA});
  code.repeat(MultiplyStep, wordBits - amount, wordBits).add({Drop, GetA});
}

/// ( low high [n] -- [low] y ) Each step shifts low, and adds the next bit of
/// high above it.
static void writeShiftPair(Writer &code, Primitive primitive, unsigned unroll,
                           bool keepsFirst) {
  bool isCounted = primitive.kind == Primitive::ShiftPairByMore;
  if (isCounted)
    code.add({Push});
  code.add({SetA});
  if (keepsFirst)
    code.literal(primitive.factor).add({Over});
  else
    code.add({Push}).literal(primitive.factor).add({Pop});
  if (isCounted)
    code.loop(typicalShift, [&] { code.add({MultiplyStep}); });
  else
    code.repeat(MultiplyStep, primitive.amount, unroll);
  code.add({Push, Drop, Pop});
}

//===----------------------------------------------------------------------===//
// Multiplication
//===----------------------------------------------------------------------===//

/// ( x y -- x high ) Multiplies by the low `steps` bits of y. The low bits of
/// the product are left at the top of A.
static void writeSteps(Writer &code, unsigned steps, unsigned unroll) {
  code.add({SetA, Dup, Dup, Xor}).repeat(MultiplyStep, steps, unroll);
}

/// ( x t y -- x t' ) Adds x, or for the sign bit subtracts it, as often as the
/// top `count` bits of y say.
static void writeTopBits(Writer &code, unsigned count, bool isSigned) {
  for (unsigned bit = count; bit--;) {
    bool isSign = bit + 1 == count;
    auto addMultiple = [&] {
      if (isSign)
        code.add({Not});
      code.add({Over}).repeat(ShiftLeft, bit, wordBits).add({Add});
      if (isSign)
        code.add({Not});
    };
    if (bit == 0)
      return code.unless(MinusIf, [&] {
        code.add({Drop});
        addMultiple();
      });
    if (isSigned || !isSign)
      code.skipping(MinusIf, [&] {
        code.add({Push});
        addMultiple();
        code.add({Pop});
      });
    code.add({ShiftLeft});
  }
}

/// The most bits of a multiplier that are quicker to test than to step through.
static constexpr unsigned maxTestedBits = 3;

/// ( x y -- x x*y>>shift ) With `stepsOn`, the result is gathered in A.
static void writeMultiplyShift(Writer &code, Primitive primitive,
                               unsigned unroll, bool stepsOn) {
  bool isSigned = primitive.kind != Primitive::MultiplyShiftPositive;
  unsigned shift = primitive.amount, missing = wordBits - shift;
  if (primitive.kind == Primitive::MultiplySignedFraction)
    missing = 0;
  bool endsInT = missing <= maxTestedBits;
  if (isSigned || endsInT)
    code.add({Dup, Push});
  writeSteps(code, endsInT ? shift : wordBits, unroll);
  if (isSigned || endsInT)
    writeTopBits(code.add({Pop}), endsInT ? std::max(missing, 1U) : 1,
                 isSigned);
  if (endsInT)
    return;

  if (stepsOn) {
    code.add({Dup, Dup, Xor, Over}).repeat(MultiplyStep, shift, unroll);
    code.add({Drop, Drop, Drop, GetA});
    return;
  }
  code.repeat(ShiftLeft, missing, missing > 9 ? 3 : wordBits);
  code.add({GetA}).repeat(ShiftRight, shift, shift > 6 ? 3 : wordBits);
  code.literal((1 << missing) - 1).add({And, Xor});
}

/// ( x -- x x*factor>>amount ) With A all ones every step adds, and a zero of
/// the factor is a plain shift, which need not wait for the adder.
static void writeScale(Writer &code, Primitive primitive) {
  code.literal(-1).add({SetA, Dup, ShiftRight});
  for (unsigned bit = 1; bit < primitive.amount; ++bit)
    code.add(
        {uint64_t(primitive.factor) >> bit & 1 ? MultiplyStep : ShiftRight});
}

static void writeProduct(Writer &code, Primitive primitive, unsigned unroll,
                         bool keepsFirst, bool stepsOn = false) {
  if (primitive.kind == Primitive::Scale)
    writeScale(code, primitive);
  else if (primitive.kind == Primitive::MultiplyShift ||
           primitive.kind == Primitive::MultiplySignedFraction ||
           primitive.kind == Primitive::MultiplyShiftPositive)
    writeMultiplyShift(code, primitive, unroll, stepsOn);
  else
    writeSteps(code, primitive.amount, unroll);

  if (primitive.kind == Primitive::Multiply)
    code.add({Drop});
  if (!keepsFirst && primitive.kind == Primitive::Multiply)
    code.add({Drop});
  else if (!keepsFirst)
    code.add({Push, Drop, Pop});
  if (primitive.kind == Primitive::Multiply ||
      primitive.kind == Primitive::MultiplyWide)
    code.add({GetA});
}

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

/// ( r -- r' ) Adds A unless that gives a negative number.
static void writeReduce(Writer &code) {
  code.add({Dup, GetA, Add, Not}).unless(MinusIf, [&] {
    code.add({Drop, GetA, Add});
  });
}

/// ( n -d -- n r [q] ) Shifts n into r from the top, and the quotient into n
/// from the bottom.
static void writeLongDivision(Writer &code, bool hasQuotient) {
  code.add({SetA, Dup, Dup, Xor, Over}).literal(wordBits - 1).add({Push});
  code.loop(wordBits, [&] {
    code.bySign([&] { code.add({ShiftLeft, Push, Not, ShiftLeft, Not}); },
                [&] { code.add({ShiftLeft, Push, ShiftLeft}); });
    if (!hasQuotient) {
      writeReduce(code);
      code.add({Pop});
      return;
    }
    code.add({Dup, GetA, Add})
        .bySign(
            [&] { code.add({Drop, Pop}); },
            [&] { code.add({Push, Drop, Pop, Pop}).literal(1).add({Xor}); });
  });
  if (!hasQuotient)
    code.add({Drop});
}

/// ( n -d -- r [q] ) Doubles d as far as n allows, then halves it again, so it
/// takes as many steps as the quotient has bits.
static void writeShortDivision(Writer &code, bool hasQuotient) {
  LabelId aligned = code.addLabel();
  code.add({Over, ShiftRight}).literal(magnitudeMask).add({And, SetA});
  code.literal(wordBits - 1).add({Push}).loop(typicalQuotientBits, [&] {
    code.add({Dup, GetA, Add, Not}).branch(MinusIf, aligned);
    code.add({Drop, ShiftLeft});
  });
  // Only a divisor of zero gets here.
  code.weigh(0, [&] { code.add({Dup, Dup, Push}); });
  code.place(aligned);
  code.add({Drop, SetA, Pop, Not}).literal(wordBits).add({Add, Push});

  if (hasQuotient)
    code.add({Push, Dup, Dup, Xor, Pop});
  code.loop(typicalQuotientBits, [&] {
    code.add({Dup, GetA, Add, GetA, ShiftRight, SetA});
    if (!hasQuotient)
      return code.bySign([&] { code.add({Drop}); },
                         [&] { code.add({Push, Drop, Pop}); });
    code.bySign([&] { code.add({Drop, Push, ShiftLeft}); },
                [&] { code.add({Push, Drop, Not, ShiftLeft, Not}); });
    code.add({Pop});
  });
  if (hasQuotient)
    code.add({Push, SetA, Pop, GetA});
}

//===----------------------------------------------------------------------===//
// RecipeBook
//===----------------------------------------------------------------------===//

static llvm::SmallVector<Recipe, 0> writeRecipes(Primitive primitive) {
  llvm::SmallVector<Recipe, 0> recipes;
  auto write = [&](auto body) {
    Writer code(primitive);
    body(code);
    Recipe recipe = code.finish();
    auto isSame = [&](const Recipe &other) {
      return llvm::equal(recipe.steps, other.steps,
                         std::mem_fn(&Step::doesSame));
    };
    if (llvm::none_of(recipes, isSame))
      recipes.push_back(std::move(recipe));
  };
  auto plain = [&](std::initializer_list<Opcode> opcodes) {
    write([&](Writer &code) { code.add(opcodes); });
  };
  Primitive::Kind kind = primitive.kind;
  Opcode shift =
      llvm::is_contained({Primitive::ShiftLeft, Primitive::ShiftLeftBy,
                          Primitive::ShiftLeftByMore},
                         kind)
          ? ShiftLeft
          : ShiftRight;

  switch (kind) {
  case Primitive::Copy:
    plain({});
    break;
  case Primitive::Discard:
    plain({Drop});
    break;
  case Primitive::Not:
    plain({Not});
    break;
  case Primitive::Add:
    plain({Add});
    break;
  case Primitive::And:
    plain({And});
    break;
  case Primitive::Xor:
    plain({Xor});
    break;
  case Primitive::Or:
    plain({Over, Not, And, Xor});
    break;
  case Primitive::ShiftLeft:
  case Primitive::ShiftRight:
    for (unsigned unroll : {wordBits, 3U, 2U, 1U})
      if (unroll == wordBits || primitive.amount > 6)
        write([&](Writer &code) {
          code.repeat(shift, primitive.amount, unroll);
        });
    if (shift == ShiftLeft && primitive.amount > 12)
      write([&](Writer &code) { writeShiftThroughA(code, primitive.amount); });
    break;
  case Primitive::ShiftLeftBy:
  case Primitive::ShiftRightBy:
    write([&](Writer &code) {
      writeSmallShift(code, [&] { code.add({shift}); });
    });
    write([&](Writer &code) { writeFastShift(code, shift); });
    break;
  case Primitive::ShiftRightUnsignedBy:
    write([&](Writer &code) {
      writeSmallShift(code, [&] {
        code.add({ShiftRight}).literal(magnitudeMask).add({And});
      });
    });
    break;
  case Primitive::ShiftLeftByMore:
  case Primitive::ShiftRightByMore:
    write([&](Writer &code) {
      code.add({Push}).loop(typicalShift, [&] { code.add({shift}); });
    });
    break;
  case Primitive::ShiftPair:
  case Primitive::ShiftPairByMore:
    for (unsigned unroll : {wordBits, 2U})
      for (bool keepsFirst : {true, false})
        if (unroll == wordBits || primitive.amount > 4)
          write([&](Writer &code) {
            writeShiftPair(code, primitive, unroll, keepsFirst);
          });
    break;
  case Primitive::Multiply:
  case Primitive::MultiplyWide:
  case Primitive::MultiplyFraction:
  case Primitive::MultiplySignedFraction:
  case Primitive::MultiplyShiftPositive:
  case Primitive::MultiplyShift:
    for (unsigned unroll : {2U, 1U, 2 * wordBits})
      for (bool keepsFirst : {true, false})
        for (bool stepsOn : {false, true})
          write([&](Writer &code) {
            writeProduct(code, primitive, unroll, keepsFirst, stepsOn);
          });
    break;
  case Primitive::Scale:
    for (bool keepsFirst : {true, false})
      write(
          [&](Writer &code) { writeProduct(code, primitive, 1, keepsFirst); });
    break;
  case Primitive::Delay:
    write([&](Writer &code) {
      code.add({Push}).timed([&] { code.idle(primitive.amount); });
    });
    break;
  case Primitive::Sample:
    write([&](Writer &code) {
      // With the opcodes around them, these turns of 5 ns make a microsecond.
      constexpr unsigned turns = 198;
      code.add({SetA}).literal(turns - 1).add({Push, GetA, Store}).timed([&] {
        code.add({Fetch, Dup}).idle(2);
        code.add({Store, Fetch});
      });
    });
    break;
  case Primitive::Divide:
  case Primitive::Remainder:
    write([&](Writer &code) {
      writeLongDivision(code, kind == Primitive::Divide);
    });
    if (primitive.amount < wordBits)
      write([&](Writer &code) {
        writeShortDivision(code, kind == Primitive::Divide);
      });
    break;
  }

  llvm::stable_sort(recipes, [](const Recipe &lhs, const Recipe &rhs) {
    return std::tie(lhs.cost.words, lhs.cost.ticks) <
           std::tie(rhs.cost.words, rhs.cost.ticks);
  });
  return recipes;
}

llvm::ArrayRef<Recipe> RecipeBook::lookup(Primitive primitive) {
  auto [entry, isNew] = recipes.try_emplace(primitive);
  if (isNew)
    entry->second = writeRecipes(primitive);
  return entry->second;
}
