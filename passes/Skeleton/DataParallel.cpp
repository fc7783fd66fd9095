//===- DataParallel.cpp - The rules for map and reduce --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// One process scatters each item, and another gathers the results, so the two
// overlap from item to item.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

static int64_t getItemLength(Channel channel) {
  return cast<MemRefType>(channel.getMessage().front()).getDimSize(0);
}

static Item withLength(TypeRange arrays, int64_t length) {
  return llvm::map_to_vector<4>(arrays, [&](Type array) -> Type {
    auto shape = llvm::to_vector(cast<MemRefType>(array).getShape());
    shape.front() = length;
    return cast<MemRefType>(array).clone(shape);
  });
}

/// A stretch of fixed length is never empty, so its message need not say so.
static Item getPartialMessage(ReduceOp op, int64_t length) {
  Item message(op.getInit().getTypes());
  if (ShapedType::isDynamic(length))
    message.push_back(IntegerType::get(op.getContext(), 1));
  return message;
}

static void sendPartial(Process &process, Channel channel,
                        const Partial &partial) {
  process.send(channel, ValueRange(join(partial.values, partial.exists))
                            .take_front(channel.getTypes().size()));
}

static Partial getPartial(LoopBuilder &b, ReduceOp op, ValueRange message) {
  size_t count = op.getInit().size();
  return {message.size() > count ? message.back() : b.boolean(true),
          message.take_front(count)};
}

/// Joins arrays end to end. Each of `parts` is an item.
static Values concatenate(LoopBuilder &b, ArrayRef<Values> parts,
                          TypeRange types) {
  if (types.empty())
    return {};
  Values begins = {b.index(0)};
  for (const Values &part : parts)
    begins.push_back(b.add(begins.back(), b.getLength(part.front())));
  Values whole;
  for (size_t number = 0; number < types.size(); ++number) {
    whole.push_back(b.allocateLike(begins.back(), parts.front()[number]));
    for (auto [part, begin] : llvm::zip(parts, begins))
      b.copy(part[number], b.index(0), whole.back(), begin,
             b.getLength(part[number]));
  }
  return whole;
}

Channel Expander::expandFold(ReduceOp op, Channel input) {
  Process &process = spawnStage(op.getOperation(), input);
  Channel output =
      network.open(process, getPartialMessage(op, getItemLength(input)));
  process.forEach(input, [&](ValueRange item) {
    sendPartial(
        process, output,
        Sequencer(process, symbols)
            .fold(op, item, process.index(0), process.getLength(item[0])));
  });
  process.end(output);
  return output;
}

/// `stretch` is what one worker takes, if the length is fixed. Unless
/// `isWhole`, this is a branch of a tree.
Channel Expander::expandByStretch(Operation *op, unsigned workers,
                                  int64_t stretch, Channel input,
                                  bool isWhole) {
  auto reduce = dyn_cast<ReduceOp>(op);
  if (workers == 1)
    return reduce ? expandFold(reduce, input) : expandInTurn(op, input);

  // The workers before each branch, and at the end all.
  int64_t length = getItemLength(input);
  bool isFixed = ShapedType::isStatic(length);
  SmallVector<unsigned> firsts = {0, Sequencer::getLeftHalf(workers), workers};
  if (!fanOut || !isFixed)
    firsts = llvm::to_vector(llvm::seq_inclusive(0U, workers));

  Process &scatter = network.spawn("scatter", op->getLoc(), input);
  Channels stretches, results;
  for (auto [first, next] : llvm::zip(firsts, llvm::drop_begin(firsts))) {
    int64_t share =
        isFixed ? std::min(length, next * stretch) - first * stretch : length;
    stretches.push_back(
        network.open(scatter, withLength(input.getMessage(), share)));
    results.push_back(expandByStretch(op, next - first, stretch,
                                      stretches.back(), /*isWhole=*/false));
  }
  scatter.forEach(input, [&](ValueRange item) {
    Sequencer sequencer(scatter, symbols);
    Value total = scatter.getLength(item[0]);
    Value each =
        isFixed ? scatter.index(stretch) : sequencer.getStretch(total, workers);
    for (auto [number, channel] : llvm::enumerate(stretches)) {
      Value begin = sequencer.getBegin(total, each, firsts[number]);
      Value share = scatter.createOrFold<arith::SubIOp>(
          sequencer.getBegin(total, each, firsts[number + 1]), begin);
      auto part = llvm::map_to_vector(item, [&](Value array) {
        return scatter.slice(array, begin, share);
      });
      scatter.send(channel, part);
      scatter.release(part);
    }
  });
  scatter.end(stretches);

  Process &gather = network.spawn("gather", op->getLoc(), results.front());
  Channel output = network.open(
      gather, reduce && !isWhole ? getPartialMessage(reduce, length)
                                 : getItemAfter(op, input.getMessage()));
  gather.forEach(results.front(), [&](ValueRange first) {
    SmallVector<Values> parts = {first};
    for (Channel channel : llvm::drop_begin(results)) {
      network.connect(channel, gather);
      parts.push_back(gather.receive(channel));
    }
    if (!reduce) {
      Values whole = concatenate(gather, parts, output.getMessage());
      gather.send(output, whole);
      return gather.release(whole);
    }
    Sequencer sequencer(gather, symbols);
    Partial total = sequencer.combine(
        reduce, llvm::map_to_vector(parts, [&](ValueRange part) {
          return getPartial(gather, reduce, part);
        }));
    if (isWhole)
      return gather.send(output, sequencer.addInit(reduce, total));
    sendPartial(gather, output, total);
  });
  gather.takeEnds(ArrayRef(results).drop_front());
  gather.end(output);
  return output;
}

/// The elements pass an ordered farm, and the gatherer learns of each item from
/// a channel beside it.
Channel Expander::expandByElement(MapOp op, Channel input) {
  int64_t length = getItemLength(input);
  bool isFixed = ShapedType::isStatic(length);
  Process &scatter = network.spawn("scatter", op.getLoc(), input);
  Channel elements = network.open(scatter, getElements(input.getMessage()));
  Channel lengths =
      network.open(scatter, isFixed ? Item() : Item{scatter.getIndexType()});
  scatter.forEach(input, [&](ValueRange item) {
    Value count = scatter.getLength(item[0]);
    scatter.send(lengths, isFixed ? Values() : Values{count});
    scatter.count(scatter.index(0), count, {}, [&](Value position, ValueRange) {
      Values element = scatter.getElements(item, position);
      scatter.send(elements, element);
      scatter.release(element);
      return Values();
    });
  });
  scatter.end({lengths, elements});

  Channel results =
      expandFarm({op, op.getWorkers(), /*isOrdered=*/true}, elements);
  Process &gather = network.spawn("gather", op.getLoc(), results);
  network.connect(lengths, gather);
  Channel output =
      network.open(gather, getItemAfter(op.getOperation(), input.getMessage()));
  gather.forEach(lengths, [&](ValueRange message) {
    Value count = isFixed ? gather.index(length) : message[0];
    auto arrays = llvm::map_to_vector(results.getMessage(), [&](Type type) {
      return gather.allocate(count, type);
    });
    gather.count(gather.index(0), count, {}, [&](Value position, ValueRange) {
      gather.setElements(arrays, position, gather.receive(results));
      return Values();
    });
    gather.send(output, arrays);
    gather.release(arrays);
  });
  gather.takeEnds(results);
  gather.end(output);
  return output;
}

Channel Expander::expandDataParallel(Operation *op, unsigned workers,
                                     Channel input) {
  if (isa<MapOp>(op) && (fanOut || !takesStretches(op)))
    return expandByElement(cast<MapOp>(op), input);
  int64_t length = getItemLength(input);
  unsigned busy = countBusyWorkers(length, workers);
  if (busy == 1)
    return expandInTurn(op, input);
  int64_t stretch =
      ShapedType::isStatic(length) ? llvm::divideCeil(length, workers) : length;
  return expandByStretch(op, busy, stretch, input, /*isWhole=*/true);
}
