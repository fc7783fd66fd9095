//===- CheckDirectives.cpp - Pins, regions and actors ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

FailureOr<ga144::NodeId> Checker::checkNode(const ast::Node &node) {
  if (std::optional<ga144::NodeId> id = ga144::NodeId::fromNumber(node.number))
    return *id;
  return error(node.loc) << "there is no node " << node.number
                         << "; a node is row * 100 + column, with rows 0 to "
                         << ga144::numRows - 1 << " and columns 0 to "
                         << ga144::numColumns - 1;
}

void Checker::checkPin(const ast::Pin &pin) {
  ast::Node node = pin.node;
  if (const ast::Instance *instance = unit->instance) {
    if (instance->region.empty()) {
      error(pin.loc) << "a pin in a module is relative to the instance's "
                        "region; give one, as in '@REG(0, 102)'";
      return;
    }
    node.number += instance->region.front().number;
  }
  FailureOr<ga144::NodeId> id = checkNode(node);
  if (failed(id))
    return;

  int64_t partition = getPartition(pin.partition);
  for (const auto &[otherPartition, other] : program.pins) {
    bool sameNode = other.node == *id;
    if (sameNode == (otherPartition == partition))
      continue;
    InFlightDiagnostic diag = error(pin.loc);
    if (sameNode)
      diag << "node " << node.number << " already holds another partition";
    else
      diag << "partition " << pin.partition << " is pinned to two nodes";
    diag.attachNote(other.loc) << "the other pin is here";
    return;
  }
  program.pins.insert({partition, {pin.loc, *id}});
}

FailureOr<std::vector<ga144::NodeId>>
Checker::checkRegion(const ast::Instance &instance) {
  llvm::SaveAndRestore atTop(unit, &top);
  std::vector<ga144::NodeId> nodes;
  for (const ast::Node &node : instance.region) {
    FailureOr<ga144::NodeId> id = checkNode(node);
    if (failed(id))
      return failure();
    nodes.push_back(*id);
  }
  if (!instance.isRectangle)
    return nodes;
  ga144::NodeId low = nodes.front(), high = nodes.back();
  if (high.row < low.row || high.column < low.column)
    return error(instance.region.back().loc)
           << "this corner must not lie below or to the left of the first";
  nodes.clear();
  for (int row : llvm::seq_inclusive(low.row, high.row))
    for (int column : llvm::seq_inclusive(low.column, high.column))
      nodes.push_back({row, column});
  return nodes;
}

void Checker::checkDirectives() {
  FailureOr<std::vector<ga144::NodeId>> region =
      unit->instance ? checkRegion(*unit->instance)
                     : std::vector<ga144::NodeId>();
  if (failed(region))
    return;
  for (const ast::Pin &pin : unit->items->pins)
    checkPin(pin);
  for (const ast::Name &name : unit->items->actors)
    if (Function *actor = findFunction(name, /*instance=*/""))
      actor->isActor = true;
  for (auto [loc, partition] : unit->items->noRoutes)
    program.noRelays.insert({getPartition(partition), loc});
  if (region->empty())
    return;
  for (const auto &[name, partition] : unit->partitions)
    if (!program.pins.contains(partition))
      program.confinements.insert(
          {partition,
           {unit->instance->region.front().loc, *region, name.empty()}});
}

} // namespace espalier::chlorophyll
