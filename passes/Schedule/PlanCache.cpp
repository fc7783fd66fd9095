//===- PlanCache.cpp - Plans that are already known -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A file is named by the hash of its task. It holds a plan as little-endian
// words, and then a checksum of the name and those words.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/PlanCache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace espalier::schedule;

/// Raise it when the format, or any decision of the search or packer, changes.
constexpr unsigned planVersion = 1;
constexpr size_t digestBytes = 16;

namespace {

struct WordWriter {
  template <typename... Words>
  void add(Words... words) {
    llvm::raw_string_ostream os(bytes);
    (llvm::support::endian::write(os, uint32_t(words),
                                  llvm::endianness::little),
     ...);
  }
  template <typename Range>
  void addAll(const Range &words) {
    add(words.size());
    for (auto word : words)
      add(word);
  }

  std::string bytes;
};

} // namespace

static std::string getDigest(llvm::StringRef bytes) {
  return llvm::toHex(
      llvm::BLAKE3::hash<digestBytes>(llvm::arrayRefFromStringRef(bytes)),
      /*LowerCase=*/true);
}

/// Leaves out what no decision depends on: the values of constants, addresses,
/// formats and source locations.
static std::string getPlanKey(const Task &task, const Options &options) {
  WordWriter key;
  key.add(planVersion, options.optLevel, options.seed, options.seed >> 32,
          options.formRegions, task.processors, task.terminatorCycles,
          task.isCold);
  espalier::toolkit::Machine machine = task.machine;
  machine.processors = std::min(machine.processors, 2U);
  for (const auto &parameter : machine.getParameters())
    key.add(machine.*parameter.field);
  key.addAll(task.reserved);
  key.addAll(task.roomySides);

  key.add(task.ops.size(), task.ports.size());
  for (const Op &op : task.ops) {
    key.add(op.kind, op.opcode, op.mayReassociate, op.decidesBranch);
    key.addAll(op.operands);
    key.addAll(op.after);
    if (op.isAccess())
      key.add(op.object);
    if (op.kind == Node::Kind::Read || op.kind == Node::Kind::Write)
      key.add(op.object, op.immediate);
  }
  for (const Port &port : task.ports) {
    key.add(port.mayCopy, port.isPreserved, port.homes.size());
    key.addAll(port.candidates);
    for (const Home &home : port.homes)
      key.add(home.place.bank.processor, home.place.bank.side, home.reg);
  }
  for (const ArrayPort &array : task.arrays)
    key.add(array.side, array.processor.value_or(0xFF), array.mayCopy);
  return getDigest(key.bytes);
}

static std::string encodePlan(const Plan &plan) {
  WordWriter out;
  const Placement &placement = plan.placement;
  for (auto [id, op] : llvm::enumerate(plan.ops)) {
    out.add(op.source, placement.processor[id], placement.start[id],
            placement.sent[id]);
    for (OpId earlier : llvm::concat<const OpId>(op.operands, op.after))
      out.add(earlier);
  }
  return std::move(out.bytes);
}

static Plan decodePlan(const Task &task, llvm::StringRef bytes) {
  llvm::DataExtractor in(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  Plan plan;
  for (uint64_t offset = 0; in.isValidOffset(offset);) {
    Op &op = plan.ops.emplace_back(task.ops[in.getU32(&offset)]);
    plan.placement.processor.push_back(in.getU32(&offset));
    plan.placement.start.push_back(in.getU32(&offset));
    plan.placement.sent.push_back(in.getU32(&offset));
    for (OpId &earlier : llvm::concat<OpId>(op.operands, op.after))
      earlier = in.getU32(&offset);
  }
  return plan;
}

static std::optional<std::string> readPlan(const llvm::Twine &path,
                                           const std::string &key) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file || (*file)->getBufferSize() < 2 * digestBytes)
    return std::nullopt;
  std::string bytes = (*file)->getBuffer().drop_back(2 * digestBytes).str();
  if (!(*file)->getBuffer().ends_with(getDigest(key + bytes)))
    return std::nullopt;
  return bytes;
}

static void writePlan(llvm::StringRef path, const std::string &key,
                      const std::string &bytes) {
  if (!llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)))
    llvm::consumeError(llvm::writeToOutput(path, [&](llvm::raw_ostream &os) {
      os << bytes << getDigest(key + bytes);
      return llvm::Error::success();
    }));
}

Plan PlanCache::get(const Task &task, bool &isFromDisk) {
  std::string key = getPlanKey(task, options);
  auto [found, isNew] = entries.try_emplace(key);
  Entry &entry = found->second;
  if (isNew) {
    llvm::SmallString<128> path(options.cacheDirectory);
    llvm::sys::path::append(path, "toolkit", key + ".plan");
    bool usesDisk = !options.cacheDirectory.empty();
    if (auto bytes = usesDisk ? readPlan(path, key) : std::nullopt) {
      entry = {std::move(*bytes), true};
    } else {
      entry.bytes = encodePlan(search(task, options));
      if (usesDisk)
        writePlan(path, key, entry.bytes);
    }
  }
  isFromDisk = entry.isFromDisk;
  return decodePlan(task, entry.bytes);
}
