//===- PollSelects.cpp - Select on a GA144 --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An F18A can sleep on several ports at once, but learns neither which one woke
// it nor anything defined if two did. The io register shows who waits.
//
//===----------------------------------------------------------------------===//

#include "LinkBuilder.h"
#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Processes/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_POLLSELECTS
#include "espalier/Passes/Processes/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
/// The bits of io that show the channels of a select to be ready.
struct StatusBits {
  ga144::NodeId node;
  SmallVector<int64_t> masks = {};
  /// Those that are then low.
  int64_t inverted = 0;
};
} // namespace

static std::optional<ga144::NodeId> findNode(spatial::CoreOp core) {
  if (!core.getCoord())
    return std::nullopt;
  ga144::NodeId node{int(core.getCoord()->getRow()),
                     int(core.getCoord()->getColumn())};
  return node.isOnChip() ? std::optional(node) : std::nullopt;
}

static FailureOr<StatusBits> findStatusBits(spatial::SelectOp select) {
  auto core = select->getParentOfType<spatial::CoreOp>();
  auto network = core->getParentOfType<spatial::NetworkOp>();
  std::optional<ga144::NodeId> node = findNode(core);
  if (!node)
    return core.emitOpError("selects, but is on no node of a GA144");
  StatusBits bits{*node};
  for (auto name : select.getChannels().getAsRange<FlatSymbolRefAttr>()) {
    auto channel = network.lookupSymbol<spatial::ChannelOp>(name);
    bool sends = channel.isSentBy(select);
    std::optional<ga144::NodeId> peer =
        findNode(network.lookupSymbol<spatial::CoreOp>(
            sends ? channel.getTo() : channel.getFrom()));
    std::optional<ga144::Port> port =
        peer ? node->getPortTo(*peer) : std::nullopt;
    if (!port)
      return channel.emitOpError("is in a select, but joins no neighbours");
    int64_t mask = 1 << (ga144::getStatusBit(*port) + sends);
    if (llvm::is_contained(bits.masks, mask))
      return select.emitOpError("has two channels that share a link");
    bits.masks.push_back(mask);
    bits.inverted |= sends ? mask : 0;
  }
  return bits;
}

/// The masks are data, so the code is the same however the core is turned. The
/// word after them is the position that was looked at last.
static Value createMaskTable(spatial::SelectOp select, IntegerType word,
                             ArrayRef<int64_t> masks) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(
      select.getLoc(), select->getParentOfType<spatial::CoreOp>().getBody());
  auto contents = llvm::map_to_vector(
      masks, [&](int64_t mask) { return APInt(word.getWidth(), mask); });
  contents.emplace_back(word.getWidth(), 0);
  int64_t size = contents.size();
  return spatial::StorageOp::create(
      b, MemRefType::get(size, word),
      DenseElementsAttr::get(RankedTensorType::get(size, word), contents));
}

static void replaceSelect(spatial::SelectOp select, const StatusBits &bits) {
  using arith::CmpIPredicate;
  auto word = IntegerType::get(select.getContext(), ga144::wordBits);
  Value table = createMaskTable(select, word, bits.masks);
  LinkBuilder b(select, word);
  auto getIndex = [&](int64_t index) { return b.toIndex(b.constant(index)); };
  int64_t count = bits.masks.size();

  Value allowed = b.constant(select.getGuards().empty() ? -1 : 0);
  for (auto [position, guard] : llvm::enumerate(select.getGuards()))
    allowed = b.createOrFold<arith::XOrIOp>(
        arith::SelectOp::create(
            b, guard, memref::LoadOp::create(b, table, getIndex(position)),
            b.constant(0)),
        allowed);
  auto lookAtNext = [&](ValueRange last) -> LinkBuilder::Values {
    Value next =
        count == 2
            ? b.createOrFold<arith::XOrIOp>(last[0], b.constant(1))
            : arith::SubIOp::create(
                  b,
                  arith::SelectOp::create(b, b.test(CmpIPredicate::eq, last[0]),
                                          b.constant(count), last[0]),
                  b.constant(1));
    Value mask = memref::LoadOp::create(b, table, b.toIndex(next));
    Value status = b.createOrFold<arith::XOrIOp>(
        f18a::ReadIoOp::create(b, word, bits.node.getNumber()),
        b.constant(bits.inverted));
    Value ready = b.createOrFold<arith::AndIOp>(
        arith::AndIOp::create(b, status, mask), allowed);
    return {b.test(CmpIPredicate::eq, ready), next};
  };
  Value last = memref::LoadOp::create(b, table, getIndex(count));
  Value position = b.repeat(last, lookAtNext).front();
  memref::StoreOp::create(b, position, table, getIndex(count));
  select.replaceAllUsesWith(b.toIndex(position));
  select.erase();
}

namespace {
struct PollSelectsPass : espalier::impl::PollSelectsBase<PollSelectsPass> {
  void runOnOperation() final {
    WalkResult result = getOperation().walk([](spatial::SelectOp select) {
      FailureOr<StatusBits> bits = findStatusBits(select);
      if (failed(bits))
        return WalkResult::interrupt();
      replaceSelect(select, *bits);
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
