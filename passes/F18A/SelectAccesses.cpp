//===- SelectAccesses.cpp - Selecting accesses to arrays and banks --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

std::pair<Value, Value> codegen::getElement(Operation *op) {
  if (!isa<memref::LoadOp, memref::StoreOp>(op))
    return {};
  ValueRange operands = op->getOperands().take_back(2);
  Value index = operands[1];
  if (!getConstant(index))
    index = index.getDefiningOp()->getOperand(0);
  return {operands[0], index};
}

std::vector<Item> codegen::getData(spatial::StorageOp array, Origin origin) {
  std::vector<Item> data(array.getType().getNumElements(),
                         Item::data(Operand(), origin));
  if (std::optional<ElementsAttr> contents = array.getContents())
    for (auto [item, word] : llvm::zip(data, contents->getValues<APInt>()))
      item.operand = Operand::constant(word.getZExtValue());
  return data;
}

void Selector::layOutArrays(spatial::CoreOp core, const Arrays &omitted) {
  SmallVector<spatial::StorageOp> arrays;
  core.walk([&](spatial::StorageOp op) {
    if (op.getBank() || omitted.contains(op))
      terms.insert(op, constant(0));
    else
      arrays.push_back(op);
  });
  // At address 0 an index is an address, which saves an add for each access.
  auto countIndexed = [](spatial::StorageOp array) {
    return llvm::count_if(array->getUsers(), [](Operation *user) {
      Value index = getElement(user).second;
      return index && !getConstant(index);
    });
  };
  llvm::stable_sort(arrays, [&](auto lhs, auto rhs) {
    return countIndexed(lhs) > countIndexed(rhs);
  });

  for (spatial::StorageOp array : arrays) {
    terms.insert(array, constant(graph.data.size()));
    llvm::append_range(graph.data, getData(array, network.origins.at(array)));
  }
}

/// An index as a value and a constant that is added to it.
static std::pair<Value, Word> splitOffset(Value index) {
  if (auto sum = index.getDefiningOp<arith::AddIOp>())
    if (std::optional<Word> offset = getConstant(sum.getRhs()))
      return {sum.getLhs(), *offset};
  return {index, 0};
}

/// An access soon after `op` to the element after that of `op`, or null.
static Operation *findNeighbour(Operation *op) {
  auto [array, index] = getElement(op);
  auto [base, offset] = splitOffset(index);
  unsigned lookahead = getConstant(index) ? 0 : 32;
  while ((op = op->getNextNode()) && lookahead--)
    if (auto [otherArray, otherIndex] = getElement(op);
        otherArray == array &&
        splitOffset(otherIndex) == std::pair(base, ga144::toWord(offset + 1)))
      return op;
  return nullptr;
}

/// Reads a known entry of a table now, and returns whether `op` was such a
/// load.
bool Selector::foldLoad(Operation *op) {
  auto [array, index] = getElement(op);
  auto table = array.getDefiningOp<spatial::StorageOp>();
  Term at = getTerm(index);
  bool folds = at.isConstant() && !streamed.contains(op) &&
               at.offset < table.getType().getNumElements() && isTable(table);
  isFolded.try_emplace(array, true).first->second &= folds;
  if (folds)
    define(
        op->getResult(0),
        constant(
            table.getContents()->getValues<APInt>()[at.offset].getZExtValue()));
  return folds;
}

Selector::Arrays Selector::getFoldedTables() const {
  Arrays tables;
  for (auto [array, folds] : isFolded)
    if (folds)
      tables.insert(array);
  return tables;
}

void Selector::selectAccess(Operation *op) {
  auto [array, index] = getElement(op);
  std::optional<ValueId> steppedTo;
  if (auto found = addressOfAccess.find(op); found != addressOfAccess.end()) {
    steppedTo = found->second;
    addressOfAccess.erase(found);
  }
  if (foldLoad(op))
    return;
  if (isBank(array))
    return selectBankAccess(op);
  Word base = getTerm(array).offset;
  Node node{.kind = Node::Load, .reads = getArrayResource(base)};
  if (auto store = dyn_cast<memref::StoreOp>(op))
    node = {.kind = Node::Store,
            .operands = {get(store.getValue())},
            .writes = node.reads};

  Pointer *pointer = pointerOfAccess.lookup(op);
  if (steppedTo)
    node.operands.push_back(*steppedTo);
  else
    node.operands.push_back(pointer ? pointer->current
                                    : builder.compute(getTerm(index) + base));

  Operation *neighbour = findNeighbour(op);
  bool leads = neighbour && style.has(Style::Neighbours, builder.origin);
  bool steps = pointer && pointer->stride == 1 && pointer->lastAccess == op;
  node.advances = leads || steps;
  Values results =
      builder.append(std::move(node), op->getNumResults() + (leads || steps));
  define(op->getResults(), results);
  if (leads)
    addressOfAccess[neighbour] = results.back();
  if (steps)
    pointer->next = results.back();
}

//===----------------------------------------------------------------------===//
// Banks
//
// A bank's node runs the instruction words that are sent to it. Its `@p` takes
// the next word from the port, and its `!p` answers.
//===----------------------------------------------------------------------===//

bool codegen::isBank(Value array) {
  return array.getDefiningOp<spatial::StorageOp>().getBank();
}

void Selector::sendToBank(Value bank, ValueId value) {
  ValueId port = portAddress(network.ports.at(bank.getDefiningOp()));
  builder.append(
      {.kind = Node::Store, .operands = {value, port}, .writes = portResource},
      0);
}

void Selector::commandBank(Value bank, const ga144::Slots &slots) {
  sendToBank(bank, constant(ga144::encodeSlots(slots)));
}

Values Selector::receiveFromBank(Value bank) {
  ValueId port = portAddress(network.ports.at(bank.getDefiningOp()));
  return builder.append(
      {.kind = Node::Load, .operands = {port}, .writes = portResource}, 1);
}

/// Has the bank step through `trips` elements, which `access` then only has to
/// receive or send.
void Selector::startBankLoop(Operation *access, Term first, Word trips) {
  using enum Opcode;
  Value bank = getElement(access).first;
  commandBank(bank, {FetchP, FetchP, SetA, Nop});
  sendToBank(bank, constant(trips - 1));
  sendToBank(bank, builder.compute(first));
  commandBank(bank, {Push, Nop, Nop, Nop});
  if (access->getNumResults())
    commandBank(bank, {FetchPlus, StoreP, MicroNext, Nop});
  else
    commandBank(bank, {FetchP, StorePlus, MicroNext, Nop});
  streamed.insert(access);
}

void Selector::selectBankAccess(Operation *op) {
  using enum Opcode;
  auto [array, index] = getElement(op);
  unsigned numResults = op->getNumResults();
  Values operands = get(op->getOperands().drop_back(2));
  if (streamed.contains(op))
    return numResults ? define(op->getResults(), receiveFromBank(array))
                      : sendToBank(array, operands[0]);

  auto access = [&](ArrayRef<ValueId> operands) {
    if (numResults) {
      commandBank(array, {FetchP, SetA, Fetch, StoreP});
      sendToBank(array, operands[0]);
      return receiveFromBank(array);
    }
    commandBank(array, {FetchP, SetA, FetchP, Nop});
    sendToBank(array, operands[1]);
    sendToBank(array, operands[0]);
    commandBank(array, {Store, Nop, Nop, Nop});
    return Values();
  };
  operands.push_back(get(index));
  bool isShared =
      llvm::count_if(array.getUsers(),
                     [&](Operation *user) {
                       return user->getName() == op->getName();
                     }) > 1 &&
      style.has(numResults ? Style::SharedBankLoads : Style::SharedBankStores,
                builder.origin);
  define(op->getResults(), isShared ? call({array.getDefiningOp(), numResults},
                                           operands, numResults, access)
                                    : access(operands));
}
