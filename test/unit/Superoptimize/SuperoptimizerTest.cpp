//===- SuperoptimizerTest.cpp - Tests on the emulator ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Superoptimize/Superoptimizer.h"
#include "Notation.h"
#include "passes/Superoptimize/Seams.h"
#include "target/GA144/Emulator.h"

#include <gtest/gtest.h>
#include <random>

using namespace espalier;
using namespace espalier::superopt;

namespace {

/// Writes programs that end, and that use only their eight words of data. They
/// do not keep their stacks in balance, so they also use the rings as rings.
class Generator {
public:
  explicit Generator(unsigned seed) : random(seed) {}

  std::string program() {
    std::string text = ",1 ,2 ,3 ,4 ,5 ,6 ,7 ,8 f: ";
    text += block(/*depth=*/0) + "; main: 0 a! @b @b call>f ";
    text += block(/*depth=*/2);
    return text + block(/*depth=*/1) + "!b jump>warm";
  }

private:
  std::string pick(std::initializer_list<const char *> choices) {
    return std::string(choices.begin()[random() % choices.size()]) + " ";
  }

  std::string straight() {
    switch (random() % 8) {
    case 0:
      return pick(
          {"0", "1", "-1", "7", "0x20000", "255 and", "dup or", "dup dup or"});
    case 1:
      return pick({"@b", "!b", "dup !b"});
    case 2:
      return pick({"@", "!", "a", "0 a! @", "1 a! !", "2 a! @+ @", "1 a! !+",
                   "7 and a!", "1 b! @b up b!", "2 b! !b up b!"});
    case 3:
    case 4:
      return pick({"dup", "over", "drop"});
    default:
      return pick({"+", "and", "or", "-", "2*", "2/"});
    }
  }

  std::string structure(unsigned depth) {
    std::string label = "l" + std::to_string(numLabels++);
    std::string body = block(depth - 1);
    switch (random() % 7) {
    case 0:
      return pick({"0", "2"}) + "push " + label + ": " + body + "next>" +
             label + " ";
    case 1:
      return (random() % 2 ? "if>" : "-if>") + label + " " + body + label +
             ": ";
    case 2:
      return "push " + body + "pop ";
    case 3:
      return "a! +* 3 a! " + body;
    case 4:
      return pick({"1", "4"}) + "push " + label + ": " +
             pick({"2/", "2* 2*", "@b !b", "over +", "dup !b 2/"}) + "next>" +
             label + " " + body;
    case 5:
      return "a! 2 push " + label + ": +* next>" + label + " a 3 a! " + body;
    default:
      return body + "call>f ";
    }
  }

  std::string block(unsigned depth) {
    std::string text;
    for (unsigned count = 2 + random() % 7; count > 0; --count)
      text += depth > 0 && random() % 4 == 0 ? structure(depth) : straight();
    return text;
  }

  std::mt19937 random;
  unsigned numLabels = 0;
};

} // namespace

/// The words that `node` writes, with a marker for each word that it reads.
static std::vector<int> getTraffic(const ga144::NodeProgram &node,
                                   unsigned seed) {
  ga144::HostPort port = {node.id, ga144::Port::Up};
  std::vector<int> traffic;
  std::mt19937 random(seed);
  ga144::RunOptions options;
  options.randomSeed = seed;
  options.write = [&](Word word) { traffic.push_back(word); };
  options.read = [&] {
    traffic.push_back(-1);
    return ga144::toWord(random() % 4 ? random() : random() % 3 - 1);
  };
  llvm::cantFail(ga144::emulate(
      llvm::cantFail(ga144::pack({{node}, {port, port, node.id}})).image,
      options));
  return traffic;
}

/// Returns the optimized node.
static ga144::NodeProgram expectSameTraffic(llvm::StringRef text,
                                            const Options &options = {}) {
  SCOPED_TRACE(text.str());
  ga144::NodeProgram before = parseNode(text);
  ga144::NodeProgram after = before;
  RewriteCache cache;
  llvm::cantFail(superoptimize(after, options, cache));
  EXPECT_LE(ga144::getPackedSize(after),
            std::max(ga144::getPackedSize(before), options.capacity));
  for (unsigned seed = 0; seed < 6; ++seed)
    EXPECT_EQ(getTraffic(before, seed), getTraffic(after, seed));
  return after;
}

static unsigned countItems(const ga144::NodeProgram &node, Opcode opcode) {
  return llvm::count_if(node.items, [&](const ga144::Item &item) {
    return item.opcode == opcode;
  });
}

TEST(SuperoptimizerTest, KeepsTheTrafficOfRandomPrograms) {
  int saved = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::string text = Generator(seed).program();
    unsigned words = ga144::getPackedSize(parseNode(text));
    if (words > ga144::ramWords)
      continue;
    Options options = {.goal = seed % 2 ? Goal::Size : Goal::Time,
                       .thorough = seed % 5 == 0,
                       .capacity = seed % 4 ? 0 : ga144::ramWords,
                       .share = seed % 5 == 0 ? 0.002 : 0.01};
    saved += words - ga144::getPackedSize(expectSameTraffic(text, options));
  }
  EXPECT_GT(saved, 200);
}

TEST(SuperoptimizerTest, KeepsAVariableOutOfMemoryInALoop) {
  ga144::NodeProgram node = expectSameTraffic(
      ",3 main: 9 push loop: 0 a! @ @b + 0 a! ! next>loop 0 a! @ !b jump>warm");
  EXPECT_EQ(countItems(node, Opcode::Store), 0U);
}

TEST(SuperoptimizerTest, KeepsAConstantInARegister) {
  ga144::NodeProgram node = expectSameTraffic(
      "99 push loop: @b 255 and !b next>loop jump>warm", {.capacity = 7});
  auto loop = llvm::find_if(node.items, [](const ga144::Item &item) {
    return item.kind == ga144::Item::Kind::Label;
  });
  node.items.erase(node.items.begin(), loop);
  EXPECT_EQ(countItems(node, Opcode::FetchP), 0U);
}

TEST(SuperoptimizerTest, UnrollsIntoSpareWordsAndRollsForSize) {
  constexpr llvm::StringLiteral rolled =
      "@b 14 push loop: 2/ next>loop !b jump>warm";
  EXPECT_EQ(countItems(expectSameTraffic(rolled), Opcode::Next), 1U);
  EXPECT_EQ(
      countItems(expectSameTraffic(rolled, {.capacity = 64}), Opcode::Next),
      0U);
  std::string flat;
  for (unsigned copy = 0; copy < 12; ++copy)
    flat += "@b 2* !b ";
  EXPECT_EQ(
      ga144::getPackedSize(expectSameTraffic(flat + "jump>warm", {Goal::Size})),
      4U);
}

TEST(SuperoptimizerTest, RejectsWrongRewrites) {
  Editor editor = llvm::cantFail(Editor::create(
      parseNode("@b 3 push loop: dup 2* + 255 and next>loop !b jump>warm"),
      {}));
  Prover prover;
  uint64_t work = 0;
  auto replace = [&](llvm::StringRef code) {
    return editor.replace(4, 9, parseCode(code), prover, work);
  };
  for (const char *wrong : {"dup 2* +", "dup 2* or 255 and", "dup 2* + 127 and",
                            "dup !b dup 2* + 255 and", "pop + 255 and"})
    EXPECT_FALSE(replace(wrong)) << wrong;
  Junction junction = findJunctions(editor).front();
  EXPECT_FALSE(editor.insert(junction, {parseCode("2*"), parseCode("2/")},
                             prover, work));
  EXPECT_FALSE(editor.insert(junction, {parseCode("push"), parseCode("pop")},
                             prover, work));
  EXPECT_TRUE(replace("dup dup + + 255 and"));
}

TEST(SuperoptimizerTest, DoesNotRelyOnWhatTheWindowItselfSetUp) {
  // A is 5 at the top of the loop only because the last pass left it so.
  expectSameTraffic(
      "5 a! 3 push loop: 5 @b a! a a + + !b 5 a! next>loop jump>warm");
}
