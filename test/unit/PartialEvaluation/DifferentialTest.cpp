//===- DifferentialTest.cpp - Random programs, before and after -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "espalier/Pipelines/Pipelines.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"
#include <random>

using namespace mlir;
using namespace espalier;

namespace {
/// Writes programs that end, never trap, and read only memory that they set.
class Generator {
public:
  explicit Generator(unsigned seed) : random(seed) {}

  std::string generate() {
    line(R"(memref.global "private" @g : {0} = dense<[3, 1, 4, 1]>)", array);
    line(R"(memref.global "private" @s : memref<i16> = dense<2>)");
    line(R"(memref.global "private" constant @c : {0} = dense<[2, 7, 1, 8]>)",
         array);
    for (; functions < 2; ++functions)
      writeFunction();
    line("func.func @main() {{");
    scope = {};
    writePrologue();
    writeStatements(12, /*depth=*/3);
    line("dataflow.write {0} : i16", load(pick(scope.arrays)));
    line("return }");
    return text;
  }

private:
  using Name = std::string;
  struct Scope {
    std::vector<Name> numbers, conditions, arrays, scalars;
  };
  static constexpr StringLiteral array = "memref<4xi16>";

  template <typename... Args>
  void line(const char *format, const Args &...args) {
    text += llvm::formatv(format, args...).str() + "\n";
  }
  Name fresh() { return "%v" + std::to_string(names++); }
  template <typename... Args>
  Name define(const char *format, const Args &...args) {
    Name name = fresh();
    text += name + " = ";
    line(format, args...);
    return name;
  }
  unsigned below(size_t limit) { return random() % limit; }
  Name pick(const std::vector<Name> &from) { return from[below(from.size())]; }

  Name constant(int value) { return define("arith.constant {0} : i16", value); }
  Name number() {
    return below(3) == 0 ? constant(int(below(7)) - 2) : pick(scope.numbers);
  }
  Name small() {
    Name value = number();
    return define("arith.andi {0}, {1} : i16", value, constant(3));
  }
  Name index() {
    Name value = below(3) == 0 ? small() : constant(below(4));
    return define("arith.index_cast {0} : i16 to index", value);
  }
  Name load(const Name &from) {
    return define("memref.load {0}[{1}] : {2}", from, index(), array);
  }
  Name condition() {
    if (!scope.conditions.empty() && below(4) == 0)
      return pick(scope.conditions);
    Name lhs = number(), rhs = number();
    return scope.conditions.emplace_back(
        define("arith.cmpi {0}, {1}, {2} : i16",
               pick({"eq", "ne", "slt", "uge"}), lhs, rhs));
  }

  void writePrologue() {
    scope.numbers.push_back(constant(1));
    scope.arrays.push_back(define("memref.get_global @g : {0}", array));
    scope.scalars.push_back(define("memref.get_global @s : memref<i16>"));
    writeAllocation();
  }

  /// A function that may call itself until its first argument reaches zero.
  void writeFunction() {
    line("func.func private @f{0}(%n: i16, %x: i16, %a: {1}) -> i16 {{",
         functions, array);
    scope = {{"%n", "%x"}, {}, {"%a"}, {}};
    writePrologue();
    writeStatements(4, /*depth=*/1);
    if (below(3) == 0) {
      Name again = define("arith.cmpi sgt, %n, {0} : i16", constant(0));
      line("scf.if {0} {{", again);
      writeCall(functions, define("arith.subi %n, {0} : i16", constant(1)));
      line("dataflow.write {0} : i16 }", scope.numbers.back());
      scope.numbers.pop_back();
    }
    line("return {0} : i16 }", pick(scope.numbers));
  }

  void writeCall(unsigned callee, const Name &fuel) {
    Name argument = number();
    scope.numbers.push_back(
        define("func.call @f{0}({1}, {2}, {3}) : (i16, i16, {4}) -> i16",
               callee, fuel, argument, pick(scope.arrays), array));
  }

  void writeAllocation() {
    Name scalar = define("memref.alloca() : memref<i16>");
    line("memref.store {0}, {1}[] : memref<i16>", number(), scalar);
    scope.scalars.push_back(scalar);
    Name local = define("memref.{0}() : {1}", pick({"alloca", "alloc"}), array);
    if (below(2) == 0) {
      Name table = define("memref.get_global @c : {0}", array);
      line("memref.copy {0}, {1} : {2} to {2}", table, local, array);
    } else {
      for (int i = 0; i < 4; ++i) {
        Name position = define("arith.constant {0} : index", i);
        Name value = below(4) == 0 ? number() : constant(0);
        line("memref.store {0}, {1}[{2}] : {3}", value, local, position, array);
      }
    }
    scope.arrays.push_back(local);
  }

  void writeArithmetic() {
    Name lhs = number(), rhs = number();
    Name op = pick({"addi", "subi", "muli", "xori", "andi", "ori", "remui"});
    if (op == "remui")
      rhs = define("arith.ori {0}, {1} : i16", rhs, constant(1));
    scope.numbers.push_back(define("arith.{0} {1}, {2} : i16", op, lhs, rhs));
  }

  /// A block that is given `numbers`, and yields a number and an array.
  void writeBlock(unsigned depth, const std::vector<Name> &numbers = {},
                  const std::vector<Name> &arrays = {},
                  const Name &first = "") {
    Scope outer = scope;
    llvm::append_range(scope.numbers, numbers);
    llvm::append_range(scope.arrays, arrays);
    writeStatements(below(6), depth - 1);
    Name value = number();
    Name yielded = below(4) == 0    ? pick(outer.arrays)
                   : arrays.empty() ? outer.arrays.back()
                                    : arrays.front();
    if (first.empty())
      line("scf.yield {0}, {1} : i16, {2} }", value, yielded, array);
    else
      line("scf.yield {0}, {1}, {2} : i16, i16, {3} }", first, value, yielded,
           array);
    scope = outer;
  }

  void addResults(const Name &op, unsigned first = 0) {
    scope.numbers.push_back(op + "#" + std::to_string(first));
    scope.arrays.push_back(op + "#" + std::to_string(first + 1));
  }

  void writeIf(unsigned depth) {
    Name test = condition(), op = fresh();
    line("{0}:2 = scf.if {1} -> (i16, {2}) {{", op, test, array);
    writeBlock(depth);
    line("else {{");
    writeBlock(depth);
    addResults(op);
  }

  void writeFor(unsigned depth) {
    Name lower = constant(int(below(3)) - 1), step = constant(1 + below(2));
    Name upper = below(3) == 0 ? small() : constant(below(6));
    Name initial = number(), op = fresh();
    Name counter = fresh(), value = fresh(), memref = fresh();
    line("{0}:2 = scf.for {1} = {2} to {3} step {4} iter_args({5} = {6}, {7} = "
         "{8}) -> (i16, {9}) : i16 {{",
         op, counter, lower, upper, step, value, initial, memref,
         pick(scope.arrays), array);
    writeBlock(depth, {counter, value}, {memref});
    addResults(op);
  }

  void writeWhile(unsigned depth) {
    Name trips = small(), initial = number(), op = fresh();
    Name left = fresh(), value = fresh(), memref = fresh();
    line(
        "{0}:3 = scf.while ({1} = {2}, {3} = {4}, {5} = {6}) : (i16, i16, {7}) "
        "-> (i16, i16, {7}) {{",
        op, left, trips, value, initial, memref, pick(scope.arrays), array);
    Scope outer = scope;
    llvm::append_values(scope.numbers, left, value);
    scope.arrays.push_back(memref);
    writeStatements(below(4), depth - 1);
    Name again = define("arith.cmpi sgt, {0}, {1} : i16", left, constant(0));
    line("scf.condition({0}) {1}, {2}, {3} : i16, i16, {4}", again, left,
         number(), memref, array);
    scope = outer;
    line("} do {{ ^bb0({0}: i16, {1}: i16, {2}: {3}):", left, value, memref,
         array);
    writeBlock(depth, {left, value}, {memref},
               define("arith.subi {0}, {1} : i16", left, constant(1)));
    addResults(op, 1);
  }

  void writeMemoryAccess() {
    Name target = pick(scope.arrays), scalar = pick(scope.scalars);
    Name value = number(), source = pick(scope.arrays);
    switch (below(9)) {
    case 0:
    case 1:
      return line("memref.store {0}, {1}[{2}] : {3}", value, target, index(),
                  array);
    case 2:
    case 3:
      return line("memref.store {0}, {1}[] : memref<i16>", value, scalar);
    case 4:
      return line("memref.copy {0}, {1} : {2} to {2}", source, target, array);
    case 5:
    case 6:
      value = define("memref.load {0}[] : memref<i16>", scalar);
      break;
    default:
      value = load(source);
    }
    scope.numbers.push_back(value);
    if (below(2) == 0)
      line("dataflow.write {0} : i16", value);
  }

  void writeStatement(unsigned depth) {
    unsigned callee = below(3);
    switch (below(depth == 0 ? 12 : 16)) {
    case 0:
      return scope.numbers.push_back(define("dataflow.read : i16"));
    case 1:
      return line("dataflow.write {0} : i16", pick(scope.numbers));
    case 2:
    case 3:
      return writeArithmetic();
    case 4:
      return scope.numbers.push_back(
          define("arith.extui {0} : i1 to i16", condition()));
    case 5:
      if (callee >= functions)
        return writeAllocation();
      return writeCall(callee, small());
    case 12:
    case 13:
      return writeIf(depth);
    case 14:
      return writeFor(depth);
    case 15:
      return writeWhile(depth);
    default:
      return writeMemoryAccess();
    }
  }

  void writeStatements(unsigned count, unsigned depth) {
    for (unsigned i = 0; i < count; ++i)
      writeStatement(depth);
  }

  std::mt19937 random;
  std::string text;
  Scope scope;
  unsigned names = 0, functions = 0;
};
} // namespace

static std::string makeInput(unsigned seed) {
  std::mt19937 random(seed);
  std::string input;
  for (int i = 0; i < 4096; ++i)
    input += std::to_string(int(random() % 9) - 3) + "\n";
  return input;
}

TEST(PartialEvaluation, KeepsTheOutputOfRandomPrograms) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  const PartialEvaluateOptions settings[] = {
      {.unrollBudget = 0, .workBudget = 0},
      {.unrollBudget = 0},
      {.unrollBudget = 12, .workBudget = 2000},
      {.unrollBudget = 1000},
      {.unrollBudget = 12, .keepComputation = true}};

  // Each --gtest_random_seed gives other programs, for a longer campaign.
  constexpr unsigned programs = 150;
  unsigned first = GTEST_FLAG_GET(random_seed) * programs;
  for (unsigned seed = first; seed < first + programs; ++seed) {
    std::string source = Generator(seed).generate(), input = makeInput(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + source);
    auto module = parseSourceString<ModuleOp>(source, &context);
    ASSERT_TRUE(module);
    std::optional<std::string> expected =
        interpreter::interpret(*module, input);
    ASSERT_TRUE(expected);

    for (const PartialEvaluateOptions &options : settings) {
      SCOPED_TRACE("setting " + std::to_string(&options - settings));
      OwningOpRef<ModuleOp> residual = module->clone();
      PassManager passes(&context);
      passes.addPass(createPartialEvaluate(options));
      ASSERT_TRUE(succeeded(passes.run(*residual)));
      std::optional<std::string> actual =
          interpreter::interpret(*residual, input);
      ASSERT_EQ(actual, expected);
    }
  }
}
