//===- VectorsTest.cpp - The GA144 conformance vectors --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Each line of Inputs/vectors.jsonl has a program in the asm form, the words
// that ga-tools makes of it, and the final state by the data book. Each line of
// Inputs/bootstreams.jsonl has a program in the aforth form and its final RAM.
//
//===----------------------------------------------------------------------===//

#include "TestSupport.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LineIterator.h"

using namespace espalier::ga144;
using namespace espalier::ga144::test;
namespace json = llvm::json;

/// Calls `check` on each line of an input file, and returns their number.
static unsigned
forEachVector(llvm::StringRef name,
              llvm::function_ref<void(const json::Object &)> check) {
  auto file = llvm::MemoryBuffer::getFile(
      ESPALIER_UNIT_TEST_DIR "/GA144/Inputs/" + name);
  if (!file)
    return 0;
  unsigned count = 0;
  for (llvm::line_iterator line(**file); !line.is_at_end(); ++line, ++count) {
    json::Value vector = llvm::cantFail(json::parse(*line));
    SCOPED_TRACE(vector.getAsObject()->getString("name")->str());
    check(*vector.getAsObject());
  }
  return count;
}

static std::string print(const json::Value &value) {
  return llvm::formatv("{0}", value);
}

static Image getImage(const json::Object &vector) {
  return expectValue(readImage(
      print(json::Object{{"format", 1}, {"nodes", *vector.get("nodes")}})));
}

static void checkRun(const json::Object &vector, llvm::raw_ostream *trace) {
  RunOptions options;
  options.allowSuspended = true;
  options.trace = trace;
  options.maxSteps = *vector.getObject("stop")->getInteger("max_ops");
  RunResult result = expectValue(emulate(getImage(vector), options));
  EXPECT_EQ(print(llvm::cantFail(json::parse(toJson(result.nodes)))),
            print(*vector.get("expect")));
}

TEST(GA144Vectors, RunToTheirFinalStates) {
  EXPECT_EQ(forEachVector("vectors.jsonl",
                          [](const json::Object &vector) {
                            checkRun(vector, nullptr);
                            checkRun(vector, &llvm::nulls());
                          }),
            161U);
}

TEST(GA144Vectors, AssembleToTheirWords) {
  auto check = [](const json::Object &vector) {
    Image image = assembleText(*vector.getString("source")).image;
    EXPECT_EQ(toJson(reassemble(image)), toJson(image));
    for (NodeImage &node : image.nodes)
      node.ram.resize(ramWords);
    EXPECT_EQ(toJson(image), toJson(getImage(vector)));
  };
  EXPECT_EQ(forEachVector("vectors.jsonl", check), 161U);
}

TEST(GA144Vectors, AforthSourcesGiveTheirRam) {
  auto check = [](const json::Object &vector) {
    RunResult result = expectValue(
        emulate(assembleText(*vector.getString("source")).image, {}));
    const json::Array &expected = *vector.getArray("expect");
    ASSERT_EQ(result.nodes.size(), expected.size());
    for (auto [node, state] : llvm::zip(result.nodes, expected))
      for (const auto &[address, word] : *state.getAsObject()->getObject("ram"))
        EXPECT_EQ(node.ram[std::stoi(address.str())], word.getAsInteger())
            << "node " << node.id.str() << ", word " << address.str();
  };
  EXPECT_EQ(forEachVector("bootstreams.jsonl", check), 3U);
}
