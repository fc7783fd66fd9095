//===- Deliveries.cpp - Which receive gets which word ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The nth message that is sent on a channel is the nth that is received. Each
// end is counted alone, so nothing is assumed about how the two cores' control
// corresponds.
//
//===----------------------------------------------------------------------===//

#include "Analyses.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include "llvm/ADT/MapVector.h"

#include <numeric>

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

namespace {
/// Some of the numbers `least`, `least + step` and so on up to `most`.
struct Count {
  static constexpr int64_t endless = int64_t(1) << 40;

  int64_t least = 0;
  int64_t most = 0;
  int64_t step = 0;

  static Count exactly(int64_t number) { return {number, number, 0}; }
  static Count any() { return {0, endless, 1}; }
  static Count bounded(int64_t least, int64_t most, int64_t step) {
    return least < endless ? Count{least, std::min(most, endless), step}
                           : any();
  }

  Count operator+(Count other) const {
    return bounded(least + other.least, most + other.most,
                   std::gcd(step, other.step));
  }
  Count join(Count other) const {
    return {std::min(least, other.least), std::max(most, other.most),
            std::gcd(std::gcd(step, other.step), least - other.least)};
  }
  Count times(int64_t trips) const {
    return bounded(least * trips, most * trips, step);
  }
  /// The sum of any number of such counts, up to `trips` if that is known.
  Count repeated(std::optional<int64_t> trips = {}) const {
    return bounded(0, trips ? most * *trips : (most ? endless : 0),
                   std::gcd(step, least));
  }
  bool mayEqual(Count other) const {
    if (least > other.most || other.least > most)
      return false;
    int64_t modulus = std::gcd(step, other.step);
    return modulus == 0 || (least - other.least) % modulus == 0;
  }
};

/// Numbers the messages that one core sends, or receives, on one channel.
class ChannelEnd {
public:
  explicit ChannelEnd(ArrayRef<Operation *> transfers) {
    for (Operation *op : transfers)
      sizes[op] = Count::exactly(1);
    auto core = transfers.front()->getParentOfType<spatial::CoreOp>();
    measure(core);
    number(core, {});
  }

  /// How many messages may have passed before `op` begins.
  Count getStart(Operation *op) const { return starts.at(op); }

private:
  void measure(spatial::CoreOp core);
  void number(Operation *op, Count start);
  Count getSize(Region &region) const;
  /// The messages of one turn, if `op` is a loop.
  Count getTurn(Operation *op) const;

  /// The messages that each op passes, if any.
  DenseMap<Operation *, Count> sizes;
  DenseMap<Operation *, Count> starts;
};
} // namespace

static std::optional<int64_t> getKnownTrips(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop ? getConstant(loop.getUpperBound()) : std::nullopt;
}

Count ChannelEnd::getSize(Region &region) const {
  Count size;
  for (Operation &op : region.getOps())
    if (!isa<spatial::SubroutineOp>(op))
      size = size + sizes.lookup(&op);
  return size;
}

Count ChannelEnd::getTurn(Operation *op) const {
  Count size;
  for (Region &region : op->getRegions())
    size = size + getSize(region);
  return size;
}

void ChannelEnd::measure(spatial::CoreOp core) {
  core.getBody()->walk([&](Operation *op) {
    Count size;
    if (auto call = dyn_cast<spatial::CallOp>(op))
      size = sizes.lookup(call.getSubroutine());
    else if (isa<scf::IfOp>(op))
      size = getSize(op->getRegion(0)).join(getSize(op->getRegion(1)));
    else if (isa<spatial::SubroutineOp>(op))
      size = getTurn(op);
    else if (std::optional<int64_t> trips = getKnownTrips(op))
      size = getTurn(op).times(*trips);
    else if (isa<scf::WhileOp>(op))
      size = getTurn(op).repeated() + getSize(op->getRegion(0));
    else if (op->getNumRegions())
      size = getTurn(op).repeated();
    if (size.most)
      sizes[op] = size;
  });
}

void ChannelEnd::number(Operation *op, Count start) {
  if (isa<spatial::SubroutineOp>(op))
    start = Count::any();
  starts[op] = start;
  if (std::optional<int64_t> trips = getKnownTrips(op))
    start = start + getTurn(op).repeated(std::max<int64_t>(*trips - 1, 0));
  else if (isa<LoopLikeOpInterface>(op))
    start = start + getTurn(op).repeated();

  for (Region &region : op->getRegions()) {
    Count next = start;
    for (Operation &inner : region.getOps()) {
      if (!sizes.contains(&inner) && !inner.getNumRegions())
        continue;
      number(&inner, next);
      if (!isa<spatial::SubroutineOp>(inner))
        next = next + sizes.lookup(&inner);
    }
    if (isa<scf::WhileOp>(op))
      start = next;
  }
}

Deliveries codegen::findDeliveries(spatial::NetworkOp network) {
  struct Transfers {
    SmallVector<Operation *> sends;
    SmallVector<Operation *> receives;
  };
  llvm::MapVector<Attribute, Transfers> channels;
  network.walk([&](Operation *op) {
    if (auto send = dyn_cast<spatial::SendOp>(op))
      channels[send.getChannelAttr()].sends.push_back(op);
    else if (auto receive = dyn_cast<spatial::ReceiveOp>(op))
      channels[receive.getChannelAttr()].receives.push_back(op);
  });

  // Each process was fitted alone, and must get the same code among the others.
  for (auto channel : network.getOps<spatial::ChannelOp>())
    if (channel.getLink())
      channels.erase(SymbolRefAttr::get(channel));
  Deliveries deliveries;
  for (auto &[sends, receives] : channels.values()) {
    if (sends.empty() || receives.empty())
      continue;
    ChannelEnd sender(sends), receiver(receives);
    for (Operation *receive : receives) {
      Count start = receiver.getStart(receive);
      for (Operation *send : sends)
        if (sender.getStart(send).mayEqual(start))
          for (auto [sent, received] :
               llvm::zip(send->getOpOperands(), receive->getResults()))
            deliveries[&sent].push_back(received);
    }
  }
  return deliveries;
}
