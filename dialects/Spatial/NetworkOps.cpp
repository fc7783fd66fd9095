//===- NetworkOps.cpp - Verifiers of process networks ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Spatial/SpatialOps.h"

using namespace mlir;
using namespace espalier::spatial;

CoreOp NetworkOp::getDoneCore() {
  for (CoreOp core : getOps<CoreOp>())
    if (core.getDone())
      return core;
  return {};
}

LogicalResult NetworkOp::verifyRegions() {
  DenseMap<CoordAttr, CoreOp> occupants;
  CoreOp done = getDoneCore();
  for (Operation &op : *getBody()) {
    if (isa<ChannelOp>(op))
      continue;
    auto core = dyn_cast<CoreOp>(op);
    if (!core)
      return op.emitOpError("is neither a core nor a channel of its network");
    auto conflict = [&](StringRef what, CoreOp first) -> LogicalResult {
      InFlightDiagnostic diag = core.emitOpError(what);
      diag.attachNote(first.getLoc()) << "the other is @" << first.getSymName();
      return diag;
    };
    if (core.getDone() && core != done)
      return conflict("is the second core marked done", done);
    if (!core.getCoordAttr())
      continue;
    auto [occupant, isFirst] = occupants.try_emplace(core.getCoordAttr(), core);
    if (!isFirst)
      return conflict("has the coordinates of another core", occupant->second);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// ChannelOp
//===----------------------------------------------------------------------===//

void ChannelOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                      TypeRange types, StringRef from, StringRef to) {
  build(builder, state, builder.getStringAttr(name),
        builder.getTypeArrayAttr(types),
        FlatSymbolRefAttr::get(builder.getContext(), from),
        FlatSymbolRefAttr::get(builder.getContext(), to), /*capacity=*/nullptr,
        /*elastic=*/nullptr, /*link=*/nullptr);
}

ChannelOp ChannelOp::lookUp(Operation *user, FlatSymbolRefAttr name,
                            SymbolTableCollection &symbols) {
  auto network = user->getParentOfType<NetworkOp>();
  return network ? symbols.lookupSymbolIn<ChannelOp>(network, name) : nullptr;
}

bool ChannelOp::isSentBy(Operation *op) {
  return op->getParentOfType<CoreOp>().getSymName() == getFrom();
}

SmallVector<Type> ChannelOp::getMessage() {
  return llvm::to_vector(getTypes().getAsValueRange<TypeAttr>());
}

void ChannelOp::setMessage(TypeRange types) {
  setTypesAttr(Builder(getContext()).getTypeArrayAttr(types));
}

LogicalResult ChannelOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (FlatSymbolRefAttr end : {getFromAttr(), getToAttr()})
    if (!symbols.lookupSymbolIn<CoreOp>((*this)->getParentOp(), end))
      return emitOpError() << "ends at " << end << ", which is not a core";
  if (getFrom() == getTo())
    return emitOpError() << "starts and ends at " << getToAttr();
  return success();
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

std::string espalier::spatial::describeWait(Operation *transfer,
                                            ChannelOp channel) {
  bool sends = channel.isSentBy(transfer);
  return ("@" + (sends ? channel.getFrom() : channel.getTo()) + " waits for @" +
          (sends ? channel.getTo() : channel.getFrom()) +
          (sends ? " to receive on @" : " to send on @") + channel.getName())
      .str();
}

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

static void addTransferEffects(Operation *op, Effects &effects) {
  effects.emplace_back(MemoryEffects::Read::get(), LinkResource::get());
  effects.emplace_back(MemoryEffects::Write::get(), LinkResource::get());
  for (OpOperand &sent : op->getOpOperands())
    if (isa<MemRefType>(sent.get().getType()))
      effects.emplace_back(MemoryEffects::Read::get(), &sent);
  for (OpResult received : op->getResults())
    if (isa<MemRefType>(received.getType()))
      effects.emplace_back(MemoryEffects::Write::get(), received);
}

void SendOp::getEffects(Effects &effects) {
  addTransferEffects(*this, effects);
}
void EndOp::getEffects(Effects &effects) { addTransferEffects(*this, effects); }
void ReceiveOp::getEffects(Effects &effects) {
  addTransferEffects(*this, effects);
}
void ReceiveOrEndOp::getEffects(Effects &effects) {
  addTransferEffects(*this, effects);
}
void SelectOp::getEffects(Effects &effects) {
  addTransferEffects(*this, effects);
}

static FailureOr<ChannelOp> findChannel(Operation *op, FlatSymbolRefAttr name,
                                        SymbolTableCollection &symbols) {
  if (!isa_and_present<CoreOp>(
          op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>()))
    return op->emitOpError("must be inside a spatial.core");
  if (ChannelOp channel = ChannelOp::lookUp(op, name, symbols))
    return channel;
  return op->emitOpError() << "names " << name << ", which is not a channel";
}

/// A marker has no `message`.
static LogicalResult verifyTransfer(Operation *op, FlatSymbolRefAttr name,
                                    std::optional<TypeRange> message,
                                    SymbolTableCollection &symbols) {
  FailureOr<ChannelOp> channel = findChannel(op, name, symbols);
  if (failed(channel))
    return failure();
  StringRef core = op->getParentOfType<CoreOp>().getSymName();
  StringRef owner =
      isa<SendOp, EndOp>(op) ? channel->getFrom() : channel->getTo();
  if (owner != core)
    return op->emitOpError() << "is in @" << core << ", but that end of "
                             << name << " is in @" << owner;
  if (!message || llvm::equal(*message, channel->getMessage()))
    return success();
  return op->emitOpError() << "transfers (" << *message << "), but " << name
                           << " carries (" << channel->getMessage() << ")";
}

LogicalResult SendOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyTransfer(*this, getChannelAttr(), TypeRange(getValues()),
                        symbols);
}

LogicalResult EndOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyTransfer(*this, getChannelAttr(), std::nullopt, symbols);
}

LogicalResult ReceiveOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyTransfer(*this, getChannelAttr(), TypeRange(getValues()),
                        symbols);
}

LogicalResult ReceiveOrEndOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyTransfer(*this, getChannelAttr(), TypeRange(getValues()),
                        symbols);
}

LogicalResult SelectOp::verify() {
  if (getChannels().empty())
    return emitOpError("needs a channel");
  if (!getGuards().empty() && getGuards().size() != getChannels().size())
    return emitOpError() << "has " << getGuards().size() << " guards for "
                         << getChannels().size() << " channels";
  return success();
}

LogicalResult SelectOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (auto name : getChannels().getAsRange<FlatSymbolRefAttr>()) {
    FailureOr<ChannelOp> channel = findChannel(*this, name, symbols);
    if (failed(channel))
      return failure();
    StringRef core = (*this)->getParentOfType<CoreOp>().getSymName();
    if (core != channel->getFrom() && core != channel->getTo())
      return emitOpError() << "is in @" << core << ", which is no end of "
                           << name;
    if (llvm::count(getChannels(), name) > 1)
      return emitOpError() << "names " << name << " twice";
  }
  return success();
}
