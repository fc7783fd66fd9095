//===- ChipReport.cpp - The GA144's part of a report ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Report.h"

#include "dialects/F18A/F18AProgram.h"
#include "target/GA144/Assembly.h"
#include "target/GA144/Packer.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::report;
using ga144::NodeId;
using ga144::Ticks;

/// The most slices of the timeline.
constexpr size_t maxSlices = 8192;

void ChipActivity::ran(NodeId id, ga144::Opcode, ga144::CodePosition from,
                       ga144::CodePosition, Ticks end, Ticks busyTime) {
  endTime = std::max(endTime, end);
  for (; endTime > sliceTime * maxSlices; sliceTime *= 2) {
    for (Node &each : nodes) {
      std::vector<Ticks> merged(llvm::divideCeil(each.slices.size(), 2));
      for (auto [slice, time] : llvm::enumerate(each.slices))
        merged[slice / 2] += time;
      each.slices = std::move(merged);
    }
  }
  Node &node = nodes[id.getIndex()];
  Ticks taken = busyTime - std::exchange(node.busyTime, busyTime);
  if (!(from.address & (ga144::romBit | ga144::ioBit)))
    node.wordTimes[from.address % ga144::ramWords] += taken;
  node.slices.resize(llvm::divideCeil(end, sliceTime));
  for (Ticks time = end - taken; time < end;) {
    size_t slice = time / sliceTime;
    Ticks until = std::min(end, (slice + 1) * sliceTime);
    node.slices[slice] += until - std::exchange(time, until);
  }
}

void ChipActivity::transferred(std::optional<NodeId> from,
                               std::optional<NodeId> to, ga144::Port,
                               ga144::Word) {
  if (from && to)
    ++traffic[{*from, *to}];
}

static double toNanoseconds(Ticks time) {
  return double(time) / ga144::ticksPerNanosecond;
}

/// A digit for each slice: 0 if the node only waited, and 9 if it only ran.
static std::string describeSlices(ArrayRef<Ticks> slices, Ticks sliceTime) {
  std::string digits;
  for (Ticks time : slices)
    digits += char('0' + llvm::divideCeil(9 * time, sliceTime));
  return digits;
}

static NodeId toNode(spatial::CoordAttr coord) {
  return {int(coord.getRow()), int(coord.getColumn())};
}

/// The links of `module`'s network, and of its banks, with no words on them.
static auto findLinks(ModuleOp module) {
  std::map<std::pair<NodeId, NodeId>, uint64_t> links;
  if (!module)
    return links;
  SymbolTableCollection symbols;
  module.walk([&](spatial::ChannelOp channel) {
    auto place = [&](FlatSymbolRefAttr name) {
      return toNode(
          symbols.lookupNearestSymbolFrom<spatial::CoreOp>(channel, name)
              .getCoordAttr());
    };
    links[{place(channel.getFromAttr()), place(channel.getToAttr())}];
  });
  module.walk([&](spatial::StorageOp array) {
    if (array.getBank())
      links[{toNode(array->getParentOfType<spatial::CoreOp>().getCoordAttr()),
             toNode(array.getCoordAttr())}];
  });
  return links;
}

/// The words of each node of `module`'s chip, even if they are too many.
static std::map<NodeId, ga144::NodeImage> packNodes(ModuleOp module) {
  std::map<NodeId, ga144::NodeImage> images;
  if (!module)
    return images;
  module.walk([&](f18a::NodeOp node) {
    SmallVector<Location> origins;
    ga144::NodeProgram program = f18a::toProgram(node, origins);
    if (auto packed = llvm::expectedToOptional(ga144::packNode(program)))
      images[program.id] = {
          .id = program.id,
          .p = packed->evaluate(program.entry),
          .a = {},
          .b = {},
          .io = {},
          .ram = {packed->words.begin(), packed->words.end()}};
  });
  return images;
}

void Report::addChip(const interpreter::Chip &chip,
                     const ChipActivity *activity) {
  namespace json = llvm::json;
  std::map<NodeId, ga144::NodeImage> before = packNodes(*snapshots.unoptimized);
  const ga144::HostInterface &host = chip.image.host;
  json::Array nodes;
  for (const ga144::NodeImage &node : chip.image.nodes) {
    const ChipActivity::Node *run =
        activity ? &activity->nodes[node.id.getIndex()] : nullptr;
    json::Array words;
    for (auto [address, word] : llvm::enumerate(disassembleWords(node))) {
      SmallVector<Location> places;
      for (unsigned slot : llvm::seq(ga144::numSlots))
        if (Origin origin = chip.sourceMap.lookup(node.id, address, slot);
            origin < chip.origins.size())
          places.push_back(chip.origins[origin]);
      words.push_back(json::Object{
          {"text", word.text},
          {"isCode", word.isCode},
          {"lines", describeLines(places)},
          {"ns", run ? toNanoseconds(run->wordTimes[address]) : 0}});
    }
    json::Object entry{{"id", node.id.getNumber()},
                       {"reads", host.input && host.input->node == node.id},
                       {"writes", host.output && host.output->node == node.id},
                       {"words", std::move(words)}};
    if (auto old = before.find(node.id);
        old != before.end() && old->second.ram != node.ram)
      entry["before"] = json::Array(llvm::map_range(
          disassembleWords(old->second),
          [](const ga144::ListedWord &word) { return word.text; }));
    if (run) {
      entry["ns"] = toNanoseconds(run->busyTime);
      entry["slices"] = describeSlices(run->slices, activity->sliceTime);
    }
    nodes.push_back(std::move(entry));
  }

  auto traffic = findLinks(*snapshots.cores);
  if (activity)
    for (auto [ends, count] : activity->traffic)
      traffic[ends] = count;
  json::Array links;
  for (auto [ends, count] : traffic)
    links.push_back(json::Object{{"from", ends.first.getNumber()},
                                 {"to", ends.second.getNumber()},
                                 {"words", count}});
  json::Object section{{"nodes", std::move(nodes)},
                       {"links", std::move(links)},
                       {"isSuperoptimized", bool(snapshots.unoptimized)}};
  if (activity) {
    section["ns"] = toNanoseconds(activity->endTime);
    section["sliceNs"] = toNanoseconds(activity->sliceTime);
  }
  data["chip"] = std::move(section);
}
