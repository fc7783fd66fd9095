//===- SelectDevices.cpp - Pins, delays and words of assembly -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "dialects/F18A/F18AWords.h"
#include "target/GA144/Pins.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

void Selector::selectBound(Operation *op) {
  auto load = [&](Word address) {
    return builder.append({.kind = Node::Load,
                           .operands = {constant(address)},
                           .writes = portResource},
                          1)[0];
  };
  auto store = [&](ValueId value, Word address) {
    builder.append({.kind = Node::Store,
                    .operands = {value, constant(address)},
                    .writes = portResource},
                   0);
  };
  auto spend = [&](Primitive primitive, ValueId operand) {
    return builder.append(
        {.primitive = primitive, .operands = {operand}, .writes = portResource},
        primitive.getNumResults());
  };
  TypeSwitch<Operation *>(op)
      .Case([&](SetIoOp op) { store(get(op.getBits()), ga144::ioAddress); })
      .Case([&](ReadIoOp op) { define(op, load(ga144::ioAddress)); })
      .Case([&](ReadPinOp op) {
        ga144::Pin pin{op.getId(), ga144::Pin::Kind(op.getPin())};
        define(op, builder.bitAnd(load(ga144::ioAddress),
                                  constant(pin.getLevelMask())));
      })
      .Case([&](AwaitPinOp op) {
        Word port = ga144::getAddress(ga144::getWakePort(op.getId()));
        if (ga144::isAnalog(op.getId()))
          store(constant(port), port);
        else
          load(port);
      })
      .Case([&](ReadAnalogOp op) {
        Values counts = spend({Primitive::Sample},
                              constant(ga144::getCounterAddress(op.getId())));
        define(op, builder.add(counts[0], -Term(counts[1])));
      })
      .Case([&](DelayOp op) {
        spend({Primitive::Delay, uint8_t(op.getNops())}, get(op.getCount()));
      })
      // The transfers around it keep their order anyway.
      .Case([&](SyncOp op) { define(op, getTerm(op.getValue())); });
}

void Selector::selectInvoke(Operation *op) {
  define(op->getResults(),
         builder.append({.kind = Node::Call,
                         .operands = get(op->getOperands()),
                         .linked = network.linkedCalls.at(op)},
                        op->getNumResults()));
}

LogicalResult codegen::linkWords(spatial::CoreOp core, NetworkInfo &network) {
  // Words of one library share what they have in common.
  llvm::MapVector<std::pair<Attribute, Attribute>, SmallVector<InvokeOp>>
      libraries;
  core.walk([&](InvokeOp op) {
    libraries[{op.getSourceAttr(), op.getFileAttr()}].push_back(op);
  });
  for (ArrayRef<InvokeOp> calls : libraries.values()) {
    FailureOr<LoadedWord> loaded;
    SmallVector<StringRef> names;
    for (InvokeOp op : calls) {
      loaded = loadWord(op);
      if (failed(loaded))
        return failure();
      names.push_back(op.getWord());
      network.linkedCalls[op] = {0, loaded->stackUse.data,
                                 loaded->stackUse.returns + 1};
    }
    std::vector<Item> &code = network.linkedCode[core];
    llvm::Expected<ga144::LinkedWords> linked =
        loaded->library.link(names, code.size());
    if (!linked)
      return emitError(calls.front()->getLoc(), toString(linked.takeError()));
    for (auto [op, entry] : llvm::zip_equal(calls, linked->entries))
      network.linkedCalls[op].address = entry;
    for (Word word : linked->ram)
      code.push_back(Item::data(Operand::constant(word),
                                network.origins.at(calls.front())));
  }
  return success();
}
