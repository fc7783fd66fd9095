//===- SplitIntegersTest.cpp - Split code against its source --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Passes/Legalize/Passes.h"
#include "espalier/Passes/Widen/Passes.h"
#include "espalier/Pipelines/Pipelines.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir;
using namespace espalier;
using llvm::formatv;
using std::string;

namespace {
/// Writes a program that ends and does nothing undefined.
class WideProgramWriter {
public:
  explicit WideProgramWriter(uint32_t seed) : random(seed) {}

  string write() {
    for (unsigned count = 1 + below(3); count; --count)
      types.push_back(pickType());
    inputType = pick(types);
    text = "func.func @main() {\n";
    arrayType = pick(types);
    array = define(formatv("spatial.storage dense<[{0}, {1}]> : tensor<2x{2}> "
                           "-> memref<2x{2}>",
                           pickNumber(arrayType), below(2), arrayType.name));
    addSubroutine();
    for (unsigned count = 0; count < numInputs; ++count)
      add(inputType, "dataflow.read : " + inputType.name);
    writeStatements(1 + below(8));
    for (unsigned count = 1 + below(4); count; --count) {
      Variable variable = below(2) ? scope.back() : pick(scope);
      line(formatv("dataflow.write {0} : {1}", variable.name, variable.type));
    }
    return text + "return\n}\n";
  }

  string writeInput() {
    string numbers;
    for (unsigned count = 0; count < numInputs; ++count)
      numbers += pickNumber(inputType) + " ";
    return numbers;
  }

private:
  static constexpr unsigned numInputs = 3;

  struct Kind {
    string name;
    unsigned bits;
  };
  struct Variable {
    string name, type;
    unsigned bits;
  };

  unsigned below(unsigned bound) { return random() % bound; }
  template <typename T>
  T pick(const std::vector<T> &list) {
    return list[below(list.size())];
  }
  string pickOf(const std::vector<string> &list) { return pick(list); }
  Kind pickType() {
    unsigned bits = pick<unsigned>(
        {1, 8, 16, 17, 18, 19, 24, 32, 32, 32, 33, 34, 36, 48, 64, 64, 0, 100});
    return bits ? Kind{"i" + std::to_string(bits), bits} : Kind{"index", 64};
  }
  string pickNumber(const Kind &type) {
    APInt number(128, 0);
    for (unsigned word = 0; word < 4; ++word)
      number.insertBits(random(), 32 * word, 32);
    APInt power = APInt::getOneBitSet(128, below(below(2) ? type.bits : 19));
    number = pick<APInt>(
        {number, number.urem(power), power, power - 1, APInt(128, below(12))});
    return llvm::toString((below(4) ? number : -number).trunc(type.bits), 10,
                          type.bits > 1);
  }

  void line(const string &code) { text += code + "\n"; }
  string newName() { return "%v" + std::to_string(numNames++); }
  string define(const string &code) {
    string name = newName();
    line(name + " = " + code);
    return name;
  }
  void add(const Kind &type, const string &code) {
    scope.push_back({define(code), type.name, type.bits});
  }
  string number(const Kind &type, const string &value) {
    return define(formatv("arith.constant {0} : {1}", value, type.name));
  }
  string number(const Kind &type, unsigned value) {
    return number(
        type, llvm::utostr(type.bits < 32 ? value % (1U << type.bits) : value));
  }
  string apply(const string &op, const Kind &type, const string &lhs,
               const string &rhs) {
    return define(formatv("arith.{0} {1}, {2} : {3}", op, lhs, rhs, type.name));
  }
  string convert(const Variable &from, const Kind &to) {
    if (from.type == to.name)
      return from.name;
    string op = from.type == "index" || to.name == "index"
                    ? pickOf({"index_cast", "index_castui"})
                : from.bits > to.bits ? "trunci"
                                      : pickOf({"extsi", "extui"});
    return define(formatv("arith.{0} {1} : {2} to {3}", op, from.name,
                          from.type, to.name));
  }
  /// A value of which something may be known.
  string pickOperand(const Kind &type) {
    if (scope.empty() || below(5) == 0)
      return number(type, pickNumber(type));
    string value = convert(below(2) ? scope.back() : pick(scope), type);
    if (below(3))
      return value;
    return apply(pickOf({"shrsi", "shrui"}), type, value,
                 number(type, below(type.bits)));
  }
  string compare(const string &predicate, const Kind &type, const string &lhs,
                 const string &rhs) {
    return apply("cmpi " + predicate + ",", type, lhs, rhs);
  }
  string pickCondition() {
    Kind type = pick(types);
    string lhs = pickOperand(type), rhs = pickOperand(type);
    return compare(pickOf({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule",
                           "ugt", "uge"}),
                   type, lhs, rhs);
  }
  /// Puts 1 in place of `unwanted`.
  string avoid(const Kind &type, const string &value, const string &unwanted) {
    string isBad = compare("eq", type, value, number(type, unwanted));
    return apply("select " + isBad + ",", type, number(type, 1), value);
  }

  void writeStatements(unsigned count) {
    while (count--) {
      Kind type = pick(types);
      unsigned choice = below(depth < 2 ? 16 : 12);
      if (choice < 10)
        writeArithmetic(type, choice);
      else if (choice == 10)
        writeAccess();
      else if (choice == 11)
        writeCall();
      else if (choice < 14)
        writeFor(type);
      else
        choice == 14 ? writeIf(type) : writeWhile(type);
    }
  }

  void writeArithmetic(const Kind &type, unsigned choice) {
    string lhs = pickOperand(type), rhs = pickOperand(type);
    string op = "arith." + pickOf({"addi", "subi", "andi", "ori", "xori",
                                   "minsi", "minui", "maxsi", "maxui"});
    if (choice == 0) {
      op = "arith.select " + pickCondition() + ",";
    } else if (choice == 1) {
      op = "arith.muli";
    } else if (choice == 2 && type.bits > 1) {
      op = "arith." + pickOf({"divsi", "divui", "remsi", "remui", "ceildivsi",
                              "floordivsi", "ceildivui"});
      rhs = below(3) ? avoid(type, avoid(type, rhs, "0"), "-1")
                     : number(type, 2 + below(100));
    } else if (choice == 3 && type.bits > 1) {
      op = "arith." + pickOf({"shli", "shrsi", "shrui"});
      rhs = below(2)
                ? number(type, below(type.bits))
                : apply("remui", type, rhs, number(type, 1 + below(type.bits)));
    } else if (choice == 4) {
      return add(type, formatv("math.{0} {1} : {2}",
                               pickOf({"absi", "ctlz", "cttz", "ctpop"}), lhs,
                               type.name));
    } else if (choice == 5 && type.name != "index") {
      return writeProduct(type, lhs, rhs);
    }
    add(type, formatv("{0} {1}, {2} : {3}", op, lhs, rhs, type.name));
  }

  void writeProduct(const Kind &type, const string &lhs, const string &rhs) {
    unsigned choice = below(5);
    if (choice == 0 && type.bits > 1)
      return add(type, formatv("math.ipowi {0}, {1} : {2}",
                               avoid(type, lhs, "0"), rhs, type.name));
    if (choice == 1)
      return add(type, formatv("dataflow.mul_shift {0}, {1}, {2} : {3}", lhs,
                               rhs, 1 + below(type.bits), type.name));
    string low = newName(), high = newName();
    bool isSum = choice == 2;
    line(formatv("{0}, {1} = arith.{2}i_extended {3}, {4} : {5}{6}", low, high,
                 isSum ? "addu" : pickOf({"muls", "mulu"}), lhs, rhs, type.name,
                 isSum ? ", i1" : ""));
    scope.push_back({low, type.name, type.bits});
    scope.push_back(isSum ? Variable{high, "i1", 1}
                          : Variable{high, type.name, type.bits});
  }

  void writeAccess() {
    Kind index = {"index", 64};
    string value = pickOperand(index);
    string element =
        formatv("{0}[{1}] : memref<2x{2}>", array,
                apply("andi", index, value, number(index, 1)), arrayType.name);
    if (below(2))
      line("memref.store " + pickOperand(arrayType) + ", " + element);
    else
      add(arrayType, "memref.load " + element);
  }

  /// The statements of a block that sees `arguments`, and a last value.
  string writeBlock(const std::vector<Variable> &arguments, const Kind &type) {
    size_t size = scope.size();
    llvm::append_range(scope, arguments);
    ++depth;
    writeStatements(below(3));
    --depth;
    string value = pickOperand(type);
    scope.resize(size);
    return value;
  }

  void addSubroutine() {
    string name = newName(), argument = newName();
    line(formatv("{0} = spatial.subroutine {{\n^bb0({1}: {2}):", name, argument,
                 types.front().name));
    string result = writeBlock(
        {{argument, types.front().name, types.front().bits}}, types.back());
    line(formatv("spatial.yield {0} : {1}\n}", result, types.back().name));
    subroutine = name;
  }
  void writeCall() {
    if (!subroutine.empty())
      add(types.back(), formatv("spatial.call {0}({1}) : ({2}) -> {3}",
                                subroutine, pickOperand(types.front()),
                                types.front().name, types.back().name));
  }

  void writeIf(const Kind &type) {
    string result = newName();
    line(formatv("{0} = scf.if {1} -> {2} {{", result, pickCondition(),
                 type.name));
    for (const char *end : {"} else {", "}"})
      line(formatv("scf.yield {0} : {1}\n{2}", writeBlock({}, type), type.name,
                   end));
    scope.push_back({result, type.name, type.bits});
  }

  /// A few turns, anywhere in the range of the counter.
  void writeFor(const Kind &type) {
    Kind counter = pick(types);
    if (counter.bits == 1)
      return;
    string first = pickOperand(counter);
    string step = number(counter, below(2) ? 1 : 2 + below(3));
    string end = apply("addi", counter, first, number(counter, below(7)));
    string initial = pickOperand(type);
    string result = newName(), index = newName(), carried = newName();
    line(formatv("{0} = scf.for {1} {2} = {3} to {4} step {5} iter_args({6} = "
                 "{7}) -> {8} : {9} {{",
                 result, pickOf({"", "unsigned"}), index, first, end, step,
                 carried, initial, type.name, counter.name));
    string next = writeBlock(
        {{carried, type.name, type.bits}, {index, counter.name, counter.bits}},
        type);
    next = apply(pickOf({"addi", "xori", "maxsi"}), type, next, carried);
    line(formatv("scf.yield {0} : {1}\n}", next, type.name));
    scope.push_back({result, type.name, type.bits});
  }

  void writeWhile(const Kind &type) {
    Kind counter = {"i32", 32};
    string initial = pickOperand(type), turns = number(counter, below(3));
    string result = newName(), carried = newName(), left = newName();
    line(formatv("{0}:2 = scf.while ({1} = {2}, {3} = {4}) : ({5}, i32) -> "
                 "({5}, i32) {{",
                 result, carried, initial, left, turns, type.name));
    string passed = writeBlock({{carried, type.name, type.bits}}, type);
    line(formatv("scf.condition({0}) {1}, {2} : {3}, i32\n} do {{\n^bb0({4}: "
                 "{3}, {2}: i32):",
                 compare("ne", counter, left, number(counter, 0)), passed, left,
                 type.name, carried));
    string next = writeBlock({{carried, type.name, type.bits}}, type);
    line(formatv("scf.yield {0}, {1} : {2}, i32\n}", next,
                 apply("subi", counter, left, number(counter, 1)), type.name));
    scope.push_back({result + "#0", type.name, type.bits});
  }

  std::mt19937 random;
  std::vector<Kind> types;
  Kind inputType, arrayType;
  std::vector<Variable> scope;
  string text, array, subroutine;
  unsigned numNames = 0, depth = 0;
};
} // namespace

// `--gtest_shuffle --gtest_repeat=N` makes a campaign of other seeds.
TEST(SplitIntegersTest, RandomProgramsKeepTheirResults) {
  constexpr uint32_t count = 400;
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  uint32_t first = GTEST_FLAG_GET(shuffle) * count *
                   testing::UnitTest::GetInstance()->random_seed();
  for (uint32_t seed = first; seed < first + count && !HasFailure(); ++seed) {
    WideProgramWriter writer(seed);
    string text = writer.write();
    SCOPED_TRACE(text);
    OwningOpRef<ModuleOp> source = parseSourceString<ModuleOp>(text, &context);
    ASSERT_TRUE(source);
    OwningOpRef<ModuleOp> words = source->clone();
    PassManager passes(&context);
    passes.addPass(createSplitIntegers());
    passes.addPass(createLowerToWords());
    ASSERT_TRUE(succeeded(passes.run(*words)));
    for (unsigned run = 0; run < 6; ++run) {
      string input = writer.writeInput();
      SCOPED_TRACE(input);
      ASSERT_EQ(
          interpreter::interpret(*words, input).value_or("no result"),
          interpreter::interpret(*source, input).value_or("no reference"));
    }
  }
}
