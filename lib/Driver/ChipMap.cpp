//===- ChipMap.cpp - A picture of the cores in use ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A core is a box with its number on top, a gauge and a count of its words
// inside, and its part in input and output below:
//
//     ╭─ 701 ─╮
//     │██▌  41│
//     ╰─in out╯
//
//===----------------------------------------------------------------------===//

#include "ChipMap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::ga144;

namespace {
enum class Line : uint8_t { Top, Middle, Bottom };
} // namespace

static void printGauge(unsigned words, raw_ostream &os) {
  constexpr unsigned cells = 4;
  constexpr StringLiteral eighths[] = {" ", "▏", "▎", "▍", "▌",
                                       "▋", "▊", "▉", "█"};
  unsigned left = divideCeil(words * cells * 8, ramWords);
  WithColor gauge(os, words > ramWords * 7 / 8 ? raw_ostream::YELLOW
                                               : raw_ostream::GREEN);
  for (unsigned cell = 0; cell < cells; ++cell) {
    unsigned filled = std::min(left, 8U);
    gauge << eighths[filled];
    left -= filled;
  }
}

static StringRef getBottom(const HostInterface &host, NodeId id) {
  bool reads = host.input && host.input->node == id;
  bool writes = host.output && host.output->node == id;
  if (reads)
    return writes ? "╰in, out╯" : "╰─ in ──╯";
  return writes ? "╰─ out ─╯" : "╰───────╯";
}

static void printCell(const Image &image, NodeId id, Line line,
                      raw_ostream &os) {
  auto node = std::ranges::find(image.nodes, id, &NodeImage::id);
  if (node == image.nodes.end()) {
    os << (line == Line::Middle ? "    ·    " : "         ");
  } else if (line == Line::Top) {
    os << "╭─ " << id.str() << " ─╮";
  } else if (line == Line::Bottom) {
    os << getBottom(image.host, id);
  } else {
    os << "│";
    printGauge(node->ram.size(), os);
    os << formatv("{0,3}│", node->ram.size());
  }
}

/// Draws the smallest rectangle of the chip that has all the cores in use.
static void printGrid(const Image &image, raw_ostream &os) {
  NodeId low{numRows, numColumns};
  NodeId high{-1, -1};
  for (const NodeImage &node : image.nodes) {
    low = {std::min(low.row, node.id.row),
           std::min(low.column, node.id.column)};
    high = {std::max(high.row, node.id.row),
            std::max(high.column, node.id.column)};
  }
  for (int row = high.row; row >= low.row; --row) {
    for (Line line : {Line::Top, Line::Middle, Line::Bottom}) {
      os << "  ";
      for (int column = low.column; column <= high.column; ++column)
        printCell(image, {row, column}, line, os);
      os << '\n';
    }
  }
}

/// Writes an amount given in nano-`unit`s with the prefix that suits it.
static std::string scale(double amount, StringRef unit) {
  constexpr StringLiteral prefixes[] = {"n", "µ", "m", ""};
  size_t prefix = 0;
  for (; amount >= 1000 && prefix + 1 < std::size(prefixes); ++prefix)
    amount /= 1000;
  return formatv("{0:F2} {1}{2}", amount, prefixes[prefix], unit);
}

void driver::printChipMap(const Image &image,
                          const std::optional<RunResult> &run,
                          raw_ostream &os) {
  os << "\nGA144 cores, and the words in each\n\n";
  printGrid(image, os);
  os << formatv("\n  cores         {0} of {1}\n", image.nodes.size(), numNodes)
     << formatv("  words         {0:N}; the fullest core has {1} of {2}\n",
                image.getTotalWords(), image.getMaxNodeWords(), ramWords);
  if (!run)
    return;
  os << formatv("  instructions  {0:N}\n", run->instructions)
     << "  time          " << scale(run->getNanoseconds(), "s")
     << ", emulated\n"
     << "  energy        " << scale(run->getNanojoules(), "J")
     << ", estimated\n";
}
