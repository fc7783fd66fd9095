//===- Graphviz.cpp - A drawing of a network ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Export/Graphviz.h"

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace espalier;

/// In a label only quotes and backslashes are special. DOT::EscapeString would
/// let some backslashes through.
static void printLabel(StringRef text, raw_ostream &os) {
  os << "label=\"";
  for (char letter : text)
    os << (letter == '"' || letter == '\\' ? "\\" : "") << letter;
  os << '"';
}

LogicalResult espalier::exportGraphviz(ModuleOp module, raw_ostream &os) {
  auto networks = module.getOps<spatial::NetworkOp>();
  if (networks.empty())
    return emitError(module.getLoc(),
                     "there is no network to draw: the program has no "
                     "skeletons and is not mapped to cores");
  spatial::NetworkOp network = *networks.begin();

  os << "digraph network {\n  rankdir=LR;\n  node [shape=box, "
        "style=rounded];\n";
  llvm::StringMap<size_t> numbers;
  for (auto [number, core] :
       llvm::enumerate(network.getOps<spatial::CoreOp>())) {
    numbers[core.getSymName()] = number;
    os << "  " << number << " [";
    printLabel((Twine(number) + ": " + core.getSymName()).str(), os);
    os << "];\n";
  }
  bool hasStreams =
      llvm::any_of(network.getOps<spatial::ChannelOp>(),
                   [](auto channel) { return channel.getElastic(); });
  for (auto channel : network.getOps<spatial::ChannelOp>()) {
    os << "  " << numbers.lookup(channel.getFrom()) << " -> "
       << numbers.lookup(channel.getTo()) << " [";
    printLabel(llvm::interleaved(channel.getMessage()).str(), os);
    // Start values and the news of the end should not bend the layout.
    if (hasStreams && !channel.getElastic())
      os << ", style=dashed, constraint=false";
    os << "];\n";
  }
  os << "}\n";
  return success();
}
