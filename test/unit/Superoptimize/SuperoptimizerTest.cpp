//===- SuperoptimizerTest.cpp - Tests on the emulator ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Superoptimize/Superoptimizer.h"
#include "Notation.h"
#include "espalier/Target/GA144/Emulator.h"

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
      return pick({"0", "1", "-1", "7", "0x20000", "dup or", "dup dup or"});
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
    switch (random() % 5) {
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

static Statistics expectSameTraffic(llvm::StringRef text, Goal goal) {
  SCOPED_TRACE(text.str());
  ga144::NodeProgram before = parseNode(text);
  ga144::NodeProgram after = before;
  Statistics statistics = llvm::cantFail(superoptimize(after, {goal}));
  EXPECT_LE(ga144::getPackedSize(after), ga144::getPackedSize(before));
  for (unsigned seed = 0; seed < 6; ++seed)
    EXPECT_EQ(getTraffic(before, seed), getTraffic(after, seed));
  return statistics;
}

TEST(SuperoptimizerTest, KeepsTheTrafficOfRandomPrograms) {
  unsigned saved = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::string text = Generator(seed).program();
    if (ga144::getPackedSize(parseNode(text)) > ga144::ramWords)
      continue;
    Statistics statistics =
        expectSameTraffic(text, seed % 2 ? Goal::Size : Goal::Time);
    saved += statistics.wordsBefore - statistics.wordsAfter;
  }
  EXPECT_GT(saved, 200U);
}

TEST(SuperoptimizerTest, DoesNotRelyOnWhatTheWindowItselfSetUp) {
  // A is 5 at the top of the loop only because the last pass left it so.
  expectSameTraffic(
      "5 a! 3 push loop: 5 @b a! a a + + !b 5 a! next>loop jump>warm",
      Goal::Time);
}
