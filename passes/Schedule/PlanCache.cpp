//===- PlanCache.cpp - Plans that are already known -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An entry is named by the hash of its task, and holds a plan as words.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/PlanCache.h"

#include "llvm/Support/DataExtractor.h"

using namespace espalier::schedule;
using espalier::CacheStore;
using espalier::WordWriter;

/// Raise it when the format, or any decision of the search or packer, changes.
constexpr unsigned planVersion = 1;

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
  return CacheStore::makeKey(key.bytes);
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

Plan PlanCache::get(const Task &task, bool &isFromDisk) {
  std::string key = getPlanKey(task, options);
  auto [found, isNew] = entries.try_emplace(key);
  Entry &entry = found->second;
  if (isNew) {
    if (std::optional<std::string> bytes = store.read(key)) {
      entry = {std::move(*bytes), true};
    } else {
      entry.bytes = encodePlan(search(task, options));
      store.write(key, entry.bytes);
    }
  }
  isFromDisk = entry.isFromDisk;
  return decodePlan(task, entry.bytes);
}
