//===- RandomCore.cpp - Random word code for one core ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RandomCore.h"

#include "espalier/Target/GA144/ISA.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

using namespace espalier;
using llvm::formatv;
using std::string;
using Names = std::vector<string>;

static int32_t pickNumber(std::mt19937 &random) {
  int32_t power = 1 << random() % ga144::wordBits;
  int32_t choices[] = {
      int32_t(random() % 7),     power,   power - 1,     power + 1,
      int32_t(random()) % power, 1 << 17, (1 << 17) - 1, int32_t(random())};
  int64_t number = choices[random() % std::size(choices)];
  return ga144::toSigned(ga144::toWord(random() % 3 ? number : -number));
}

namespace {
class CoreWriter {
public:
  CoreWriter(uint32_t seed, unsigned scale) : random(seed), scale(scale) {}

  string write() {
    text = "spatial.network { spatial.core @core at <7, 1> done {\n";
    for (unsigned count = below(4); count; --count)
      addArray();
    // Some programs are all arithmetic, others all control or all variables.
    controlShare = below(4) * 20;
    heavyShare = below(3) * 25;
    for (unsigned count = below(2) * below(below(4) ? 3 : 8); count; --count)
      addSubroutine();
    for (unsigned count = 1 + below(heavyShare ? 4 : 12); count; --count)
      scope.push_back(define("dataflow.read : i18"));
    budget = scale * (1 + below(heavyShare ? 8 : 18));
    while (budget > 0)
      writeStatement();
    line("dataflow.write " + scope.back() + " : i18");
    for (unsigned count = below(scope.size() + 1); count; --count)
      line("dataflow.write " + pickVariable() + " : i18");
    for (const string &array : arrays)
      if (below(2))
        line("dataflow.write " + load(array) + " : i18");
    return text + "} }\n";
  }

private:
  static constexpr unsigned arraySize = 4;
  static constexpr auto arrayType = "memref<4xi18>";

  unsigned below(unsigned bound) { return random() % bound; }
  template <typename Range>
  auto pick(const Range &range) {
    return std::data(range)[below(std::size(range))];
  }
  string pickOf(std::initializer_list<const char *> list) { return pick(list); }

  void line(const string &code) { text += code + "\n"; }
  string newName() { return "%v" + std::to_string(numNames++); }
  string define(const string &code) {
    string name = newName();
    line(name + " = " + code);
    return name;
  }
  string number(int32_t value) {
    return define(formatv("arith.constant {0} : i18", value));
  }
  string apply(const string &op, const string &lhs, const string &rhs) {
    return define(formatv("arith.{0} {1}, {2} : i18", op, lhs, rhs));
  }

  /// Prefers recent values, which makes deep expressions.
  string pickVariable() {
    return below(2) ? pick(scope) : pick(llvm::ArrayRef(scope).take_back(2));
  }
  string pickOperand() {
    return below(4) ? pickVariable() : number(pickNumber(random));
  }
  Names pickOperands(unsigned count) {
    Names names;
    while (count--)
      names.push_back(pickOperand());
    return names;
  }
  /// An operand of which something may be known.
  string pickNarrow() {
    string value = pickOperand();
    if (below(2))
      return value;
    return below(2) ? apply("andi", value, number((1 << below(18)) - 1))
                    : apply("shrsi", value, number(below(18)));
  }
  string compare(const string &predicate, const string &value) {
    return define(
        formatv("arith.cmpi {0}, {1}, {2} : i18", predicate, value, number(0)));
  }
  string pickCondition() {
    string value = pickVariable();
    if (below(2))
      value = apply(pickOf({"subi", "andi", "addi"}), value, pickOperand());
    return compare(pickOf({"eq", "ne", "slt", "sge"}), value);
  }
  string select(const string &condition, const string &yes, const string &no) {
    return define(
        formatv("arith.select {0}, {1}, {2} : i18", condition, yes, no));
  }

  void addArray() {
    Names words;
    while (words.size() < arraySize)
      words.push_back(std::to_string(pickNumber(random)));
    const char *banks[] = {"bank at <7, 0>", "bank at <6, 1>",
                           "bank at <7, 2>"};
    arrays.push_back(define(
        formatv("spatial.storage {0} dense<[{1}]> : tensor<4xi18> -> {2}",
                below(3) ? "" : banks[arrays.size()], llvm::join(words, ", "),
                arrayType)));
  }
  string pickIndex() {
    if (below(5) == 0)
      return define(formatv("arith.constant {0} : index", below(arraySize)));
    string index;
    if (counters.empty() || below(4) == 0) {
      index = apply("andi", pickVariable(), number(arraySize - 1));
    } else {
      index = below(4) ? counters.back() : pick(counters);
      if (below(3) == 0)
        index = below(2) ? apply("addi", index, number(1))
                         : apply("subi", number(2), index);
    }
    return define("arith.index_cast " + index + " : i18 to index");
  }
  string load(const string &array) {
    return define(
        formatv("memref.load {0}[{1}] : {2}", array, pickIndex(), arrayType));
  }

  void access(const string &array, const string &index) {
    string element = formatv("{0}[{1}] : {2}", array, index, arrayType);
    if (below(2))
      scope.push_back(define("memref.load " + element));
    else
      line("memref.store " + pickOperand() + ", " + element);
  }

  void writeStatement() {
    --budget;
    if (!subroutines.empty() && below(4) == 0)
      return writeCall(pick(subroutines));
    if (below(24) == 0)
      return writeRepeats();
    if (below(100) < controlShare)
      return below(3) == 0 ? writeIf() : below(3) ? writeFor() : writeWhile();
    if (below(100) < heavyShare)
      return writeHeavy();
    unsigned kind = below(arrays.empty() ? 8 : 12);
    if (kind == 0) {
      scope.push_back(define("dataflow.read : i18"));
    } else if (kind == 1) {
      line("dataflow.write " + pickOperand() + " : i18");
    } else if (kind == 2) {
      string condition = pickCondition();
      for (unsigned count = 1 + below(2); count; --count) {
        Names arms = pickOperands(2);
        scope.push_back(select(condition, arms[0], arms[1]));
      }
    } else if (kind < 8) {
      Names operands = pickOperands(2);
      scope.push_back(
          apply(pickOf({"addi", "subi", "subi", "andi", "ori", "xori"}),
                operands[0], operands[1]));
    } else if (kind == 8) {
      string first = apply("andi", pickVariable(), number(1)),
             array = pick(arrays);
      for (int offset : {0, 1, 2})
        access(array, define("arith.index_cast " +
                             apply("addi", first, number(offset)) +
                             " : i18 to index"));
    } else {
      string array = pick(arrays);
      access(array, pickIndex());
    }
  }

  string mask(const string &value, unsigned bits) {
    return apply("andi", value, number((1 << bits) - 1));
  }

  /// Something that has code of its own, or only looks as if it had.
  string writeIdiom() {
    unsigned width = below(2) ? 16 : 8 + below(10);
    string high = pickVariable(), low = mask(pickVariable(), width + !below(8));
    switch (below(4)) {
    case 0: {
      unsigned bits = below(width);
      string amount = below(2) ? number(bits) : mask(pickVariable(), 3);
      string rest = below(2) ? apply("subi", number(width), amount)
                             : number(width - bits);
      if (below(2))
        std::swap(amount, rest);
      high = apply("shli", high, amount);
      low = apply("shrsi", low, rest);
      string joined = apply(pickOf({"ori", "xori", "addi"}), high, low);
      return mask(below(2) ? joined : apply("addi", joined, pickOperand()),
                  width);
    }
    case 1: {
      string sum = apply("addi", mask(high, width), low);
      string carry = apply("shrui", sum, number(width));
      return apply(pickOf({"addi", "subi"}), pickOperand(), carry);
    }
    case 2: {
      string divisor = number(1 + below(1 << width));
      return apply(pickOf({"remsi", "remui", "divsi"}), low, divisor);
    }
    default: {
      unsigned bits = 1 + below(16);
      low = apply("shrsi", pickVariable(), number(bits + below(2)));
      string product = apply("muli", low, mask(high, bits));
      return apply("shrsi", product, number(below(18)));
    }
    }
  }

  void writeHeavy() {
    string lhs = pickNarrow(), rhs = pickNarrow();
    if (!counters.empty() && below(2))
      return scope.push_back(apply(pickOf({"shli", "shrsi", "shrui", "muli"}),
                                   pickOperand(), pick(counters)));
    if (below(3) == 0)
      return scope.push_back(writeIdiom());
    switch (below(5)) {
    case 0:
      rhs = below(2) ? number(below(18))
                     : apply("andi", rhs, number(pick(std::array{15, 17})));
      return scope.push_back(
          apply(pickOf({"shli", "shrsi", "shrui"}), lhs, rhs));
    case 1:
      lhs = apply("muli", lhs, rhs);
      if (below(2))
        lhs = apply(pickOf({"shrsi", "shrui"}), lhs, number(below(18)));
      return scope.push_back(lhs);
    case 2:
      return scope.push_back(
          define(formatv("dataflow.mul_shift {0}, {1}, {2} : i18", lhs, rhs,
                         below(2) ? 1 + below(18) : 16 + below(3))));
    case 3:
      return defineAll(2, formatv("arith.mul{0}i_extended {1}, {2} : i18",
                                  pickOf({"s", "u"}), lhs, rhs));
    default:
      if (int32_t divisor = pickNumber(random); divisor && below(2))
        rhs = number(divisor);
      else
        rhs = select(compare("eq", rhs), number(3), rhs);
      string signedness = pickOf({"si", "ui"});
      for (unsigned count = 1 + below(2); count; --count)
        scope.push_back(apply(pickOf({"div", "rem"}) + signedness, lhs, rhs));
    }
  }

  Names newNames(unsigned count) {
    Names names(count);
    llvm::for_each(names, [&](string &name) { name = newName(); });
    return names;
  }
  void defineAll(unsigned count, const string &code) {
    Names results = newNames(count);
    line(count ? llvm::join(results, ", ") + " = " + code : code);
    llvm::append_range(scope, results);
  }
  static string getTypes(unsigned count) {
    return llvm::join(Names(count, "i18"), ", ");
  }
  static string list(const Names &values) {
    return values.empty()
               ? ""
               : llvm::join(values, ", ") + " : " + getTypes(values.size());
  }
  static string bind(const Names &arguments, const Names &values) {
    Names pairs;
    for (auto [argument, value] : llvm::zip(arguments, values))
      pairs.push_back((llvm::Twine(argument) + " = " + value).str());
    return llvm::join(pairs, ", ");
  }

  /// The text of a block that sees `arguments` and that `end` terminates.
  string writeBlock(const Names &arguments, llvm::function_ref<string()> end) {
    string outer = std::exchange(text, "");
    size_t size = scope.size();
    llvm::append_range(scope, arguments);
    for (unsigned count = below(scale > 1 ? 8 : 5); count && budget > 0;
         --count)
      writeStatement();
    line(end());
    scope.resize(size);
    return std::exchange(text, outer);
  }
  string writeYielding(const Names &arguments, unsigned count) {
    return writeBlock(arguments,
                      [&] { return "scf.yield " + list(pickOperands(count)); });
  }
  unsigned pickArity() { return below(below(8) ? 4 : 12); }

  struct Subroutine {
    string name;
    unsigned numArguments, numResults;
  };

  void addSubroutine() {
    Names arguments = newNames(pickArity());
    unsigned numResults = pickArity();
    budget = scale * below(6);
    scope = {number(pickNumber(random))};
    string body = writeBlock(arguments, [&] {
      // Chains of calls, which are often the last thing that is done.
      if (!subroutines.empty() && below(3))
        for (unsigned count = 1 + below(2); count; --count)
          writeCall(subroutines.back());
      return "spatial.yield " + list(pickOperands(numResults));
    });
    scope.clear();
    for (string &argument : arguments)
      argument += ": i18";
    subroutines.push_back(
        {define(formatv("spatial.subroutine {{\n^bb0({0}):\n{1}}",
                        llvm::join(arguments, ", "), body)),
         unsigned(arguments.size()), numResults});
  }

  void writeCall(const Subroutine &callee) {
    Names arguments = pickOperands(callee.numArguments);
    defineAll(callee.numResults,
              formatv("spatial.call {0}({1}) : ({2}) -> ({3})", callee.name,
                      llvm::join(arguments, ", "), getTypes(arguments.size()),
                      getTypes(callee.numResults)));
  }

  /// The same statements a few times over, at times with others between them.
  void writeRepeats() {
    Names outer = std::exchange(scope, {});
    std::mt19937 atStart = random;
    int oldBudget = budget;
    for (unsigned count = 2 + atStart() % 3; count; --count) {
      random = atStart;
      budget = std::min(oldBudget, 3);
      scope = {define("dataflow.read : i18")};
      while (budget > 0)
        writeStatement();
      line("dataflow.write " + scope.back() + " : i18");
      if (below(2))
        line("dataflow.write " + number(count) + " : i18");
    }
    budget = oldBudget - 3;
    scope = outer;
  }

  void writeIf() {
    unsigned count = pickArity();
    string condition = pickCondition();
    // Now and then the arms begin alike.
    std::mt19937 atStart = random;
    int oldBudget = budget;
    string yes = writeYielding({}, count);
    if (below(4) == 0) {
      std::swap(random, atStart);
      budget = std::min(oldBudget, 1 + int(atStart() % 3));
    }
    string no = writeYielding({}, count);
    defineAll(count, formatv("scf.if {0} -> ({1}) {{\n{2}} else {{\n{3}}",
                             condition, getTypes(count), yes, no));
  }

  void writeFor() {
    unsigned count = pickArity();
    Names initial = pickOperands(count), arguments = newNames(count);
    string bound = below(3) ? number(below(8) ? 2 + below(2) : below(2))
                            : apply("andi", pickVariable(), number(3));
    string zero = number(0), one = number(1), index = newName();
    string carried = count ? formatv("iter_args({0}) -> ({1})",
                                     bind(arguments, initial), getTypes(count))
                           : string();
    counters.push_back(index);
    arguments.insert(arguments.begin(), index);
    string body = writeYielding(arguments, count);
    counters.pop_back();
    defineAll(
        count,
        formatv("scf.for unsigned {0} = {1} to {2} step {3} {4} : i18 {{\n{5}}",
                index, zero, bound, one, carried, body));
  }

  /// The last variable counts towards zero.
  void writeWhile() {
    unsigned numCarried = 1 + pickArity(), numPassed = 1 + pickArity();
    string predicate = pickOf({"eq", "ne", "slt", "sge"});
    int32_t step = predicate == "slt" ? 1 : -1;
    Names initial = pickOperands(numCarried - 1);
    initial.push_back(number(-step * int32_t(below(3))));
    Names carried = newNames(numCarried), passed = newNames(numPassed);

    string before = writeBlock(carried, [&] {
      Names values = pickOperands(numPassed - 1);
      values.push_back(carried.back());
      return "scf.condition(" + compare(predicate, carried.back()) + ") " +
             list(values);
    });
    string after = writeBlock(passed, [&] {
      Names values = pickOperands(numCarried - 1);
      values.push_back(apply("addi", passed.back(), number(step)));
      return "scf.yield " + list(values);
    });
    defineAll(numPassed, formatv("scf.while ({0}) : ({1}) -> ({2}) {{\n{3}} do "
                                 "{{\n^bb0({4}: i18):\n{5}}",
                                 bind(carried, initial), getTypes(numCarried),
                                 getTypes(numPassed), before,
                                 llvm::join(passed, ": i18, "), after));
  }

  std::mt19937 random;
  unsigned scale;
  string text;
  Names scope, arrays, counters;
  std::vector<Subroutine> subroutines;
  unsigned numNames = 0, controlShare = 0, heavyShare = 0;
  int budget = 0;
};
} // namespace

string f18a::testing::writeRandomCore(uint32_t seed, unsigned scale) {
  return CoreWriter(seed, scale).write();
}

string f18a::testing::writeRandomInput(uint32_t seed, unsigned count) {
  std::mt19937 random(seed);
  string text;
  while (count--)
    text += std::to_string(pickNumber(random)) + " ";
  return text;
}
