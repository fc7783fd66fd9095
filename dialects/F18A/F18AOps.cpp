//===- F18AOps.cpp - Verifying and measuring chips and nodes --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "F18AProgram.h"
#include "target/GA144/Packer.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;

static std::optional<ga144::HostPort> toHostPort(HostPortAttr attr) {
  if (!attr)
    return std::nullopt;
  return ga144::HostPort{*ga144::NodeId::fromNumber(attr.getNode()),
                         attr.getPort(), attr.getBits()};
}

ga144::HostInterface ChipOp::getHostInterface() {
  return {toHostPort(getInputAttr()), toHostPort(getOutputAttr()),
          getDone() ? ga144::NodeId::fromNumber(*getDone()) : std::nullopt};
}

LogicalResult ChipOp::verifyRegions() {
  std::array<NodeOp, ga144::numNodes> nodes;
  SmallVector<ga144::NodeId> ids;
  for (Operation &op : *getBody()) {
    auto node = dyn_cast<NodeOp>(op);
    if (!node)
      return op.emitOpError("cannot be in a chip, which holds only nodes");
    ids.push_back(node.getId());
    if (NodeOp first = std::exchange(nodes[node.getId().getIndex()], node)) {
      InFlightDiagnostic diag = node.emitOpError()
                                << "repeats node " << node.getNumber();
      diag.attachNote(first.getLoc()) << "it first appears here";
      return diag;
    }
  }
  if (llvm::Error error = ga144::verifyHostInterface(getHostInterface(), ids))
    return emitError(toString(std::move(error)));
  return success();
}

static bool isNodeItem(Operation &op) {
  return !isa<ChipOp, InvokeOp, spatial::BoundOpInterface>(op);
}

using LabelTable = DenseMap<StringAttr, LabelOp>;

static LogicalResult verifyLabelUses(Operation *op, const LabelTable &labels) {
  WalkResult result = op->getAttrDictionary().walk([&](WordAttr word) {
    if (!word.getLabel() || labels.contains(word.getLabel()))
      return WalkResult::advance();
    op->emitOpError() << "uses the label @" << word.getLabel().getValue()
                      << ", which the node does not define";
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

/// Checks a word that P is loaded with.
static LogicalResult verifyTarget(Operation *op, WordAttr target) {
  if (!target)
    return success();
  if (target.getLabel() && target.getOffset() != 0)
    return op->emitOpError("cannot go to an offset from a label, since words "
                           "are not laid out yet");
  if (!target.getLabel() && isa<MicroNextOp>(op))
    return op->emitOpError("must have a label as its target");
  if (target.getOffset() > ga144::programCounterMask)
    return op->emitOpError()
           << "goes to " << ga144::toSigned(target.getOffset())
           << ", which is not a 10-bit address";
  return success();
}

LogicalResult NodeOp::verifyRegions() {
  LabelTable labels;
  for (LabelOp label : getOps<LabelOp>()) {
    auto [first, isNew] = labels.try_emplace(label.getLabelAttr(), label);
    if (isNew)
      continue;
    InFlightDiagnostic diag = label.emitOpError()
                              << "redefines @" << label.getLabel();
    diag.attachNote(first->second.getLoc()) << "it is first defined here";
    return diag;
  }
  for (Operation &op : *getBody()) {
    if (op.getDialect() != (*this)->getDialect() || !isNodeItem(op))
      return op.emitOpError("cannot be in a node, which holds only F18A "
                            "instructions, labels and data");
    if (failed(verifyLabelUses(&op, labels)) ||
        failed(verifyTarget(&op, op.getAttrOfType<WordAttr>("target"))))
      return failure();
  }
  return success(succeeded(verifyLabelUses(*this, labels)) &&
                 succeeded(verifyTarget(*this, getEntryAttr())));
}

spatial::CoordAttr NodeOp::getCoreCoord() {
  return spatial::CoordAttr::get(getContext(), getId().row, getId().column);
}

FailureOr<unsigned> NodeOp::measureWords() {
  SmallVector<Location> origins;
  llvm::Expected<ga144::PackedNode> packed =
      ga144::packNode(toProgram(*this, origins));
  if (!packed)
    return emitTargetError(packed.takeError(), origins, getLoc());
  return unsigned(packed->words.size());
}
