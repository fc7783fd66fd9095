//===- bench-emulator.cpp - Measures the GA144 emulator's speed -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Prints opcodes per second of processor time for three programs. The baseline
// is the same emulator when it traces, and so keeps all nodes in order of time.
//
//===----------------------------------------------------------------------===//

#include "target/GA144/Assembly.h"
#include "target/GA144/Emulator.h"
#include "target/GA144/Packer.h"

#include "llvm/Support/FormatVariadic.h"

#include <ctime>

using namespace espalier::ga144;
using llvm::cantFail;
using llvm::formatv;

/// One node that computes, reads and writes RAM, calls and branches.
static std::string makeBusyNode(unsigned rounds) {
  return formatv("node 0\n"
                 ": mix 17 for +* unext a or -if 2* then 63 a! @ + dup ! ;\n"
                 ": main {0} for 999 for 12345 over mix next next warm ;\n",
                 rounds - 1);
}

/// A line through all 144 nodes, each of which changes and passes on each word.
/// With `multiport`, a node reads from all its ports, so order matters.
static std::string makePipeline(unsigned rounds, bool multiport) {
  auto getNode = [](unsigned position) {
    NodeId id = NodeId::fromIndex(position);
    return id.row % 2 ? NodeId{id.row, numColumns - 1 - id.column} : id;
  };
  std::string text;
  for (unsigned position = 0; position < numNodes; ++position) {
    NodeId id = getNode(position);
    text += formatv("node {0} ", id.getNumber());
    if (position > 0) {
      PortSet from = toSet(*id.getPortTo(getNode(position - 1)));
      text += formatv("/a {0} ",
                      getAddress(multiport ? id.getOnChipPorts() : from));
    }
    if (position + 1 < numNodes)
      text += formatv("/b {0} ", getName(*id.getPortTo(getNode(position + 1))));
    text += formatv("{0} for 999 for @ 2* !b unext next warm ;\n", rounds - 1);
  }
  return text;
}

/// Millions of opcodes per second.
static double measure(llvm::StringRef text, llvm::raw_ostream *trace) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  Image image = cantFail(pack(cantFail(assemble(sources)).program)).image;
  RunOptions options;
  options.trace = trace;
  std::clock_t start = std::clock();
  RunResult result = cantFail(emulate(image, options));
  double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
  return double(result.instructions) / seconds / 1e6;
}

static void report(llvm::StringRef name, unsigned rounds,
                   llvm::function_ref<std::string(unsigned)> makeProgram) {
  constexpr unsigned tracedShare = 100;
  llvm::outs() << formatv(
      "{0,-34} {1,8:F1} {2,8:F1}\n", name,
      measure(makeProgram(rounds), nullptr),
      measure(makeProgram(rounds / tracedShare), &llvm::nulls()));
}

int main() {
  llvm::outs() << formatv("{0,-34} {1,8} {2,8}\n", "million opcodes/s", "plain",
                          "traced");
  report("one busy node", 4000, makeBusyNode);
  report("144 nodes in a line", 200,
         [](unsigned rounds) { return makePipeline(rounds, false); });
  report("the same, with multiport reads", 100,
         [](unsigned rounds) { return makePipeline(rounds, true); });
}
