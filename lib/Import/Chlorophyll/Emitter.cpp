//===- Emitter.cpp - Emitting functions and storage -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace espalier::chlorophyll {

Emitter::Emitter(const Program &program)
    : program(program), builder(program.loc, program.loc.getContext()),
      module(ModuleOp::create(program.loc)), symbols(*module) {}

OwningOpRef<ModuleOp> Emitter::emit() {
  builder.setInsertionPointToEnd(module->getBody());
  for (const auto &[partition, pin] : program.pins)
    spatial::PlaceOp::create(
        builder, pin.loc, partition,
        builder.getAttr<spatial::CoordAttr>(pin.row, pin.column));
  // Functions come first, so that it is a global that yields in a clash.
  for (const Function &source : program.functions)
    declareFunction(source);
  for (const Variable &variable : program.variables)
    if (variable.kind == Variable::Kind::Global)
      emitGlobal(variable);
  for (const Function &source : program.functions)
    emitFunction(source);
  return std::move(module);
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

void Emitter::declareFunction(const Function &source) {
  bool isMain = &source == program.main;
  SmallVector<Type> inputs;
  for (const Variable *parameter : source.parameters)
    inputs.append(parameter->type.width, builder.getWordType());
  // What `int main()` returns goes nowhere.
  SmallVector<Type> results(isMain ? 0 : source.result->type.width,
                            builder.getWordType());
  auto op = func::FuncOp::create(source.loc, source.name,
                                 builder.getFunctionType(inputs, results));
  if (!isMain)
    op.setPrivate();
  symbols.insert(op);
  functions[&source] = op;
}

static bool returnsEarly(const Body &body) {
  return llvm::any_of(body.statements, [](const Stmt &statement) {
    return statement.exits.returns && statement.kind != Stmt::Kind::Return;
  });
}

void Emitter::emitFunction(const Function &source) {
  func::FuncOp op = functions.at(&source);
  function = &source;
  lastAllocation = nullptr;
  runningFlag = nullptr;
  builder.setLoc(source.loc);
  builder.setInsertionPointToStart(op.addEntryBlock());

  ArrayRef<BlockArgument> arguments = op.getArguments();
  for (const Variable *parameter : source.parameters) {
    LocationGuard at(builder, parameter->loc);
    ArrayRef<BlockArgument> own = arguments.take_front(parameter->type.width);
    arguments = arguments.drop_front(own.size());
    for (auto [element, argument] : llvm::enumerate(own))
      BlockArgument(argument).setLoc(getLocation(*parameter, element));
    declareLocal(*parameter);
    store(getAddresses(*parameter), Words(own.begin(), own.end()));
  }
  declareLocal(*source.result);
  if (returnsEarly(source.body) || !source.body.exits.returns)
    initialise(*source.result);
  if (returnsEarly(source.body)) {
    runningFlag =
        allocate(source.loc, MemRefType::get({}, builder.getWordType()));
    memref::StoreOp::create(builder, builder.createWord(1), runningFlag);
  }

  emitStatements(source.body.statements);
  func::ReturnOp::create(builder, op.getNumResults() == 0
                                      ? Words()
                                      : load(getAddresses(*source.result)));
}

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

static std::string getName(const Variable &variable, unsigned element) {
  if (variable.type.width == 1)
    return variable.name;
  return variable.name + "::" + std::to_string(element);
}

static int64_t getInitialWord(const Variable &variable, int64_t index,
                              unsigned element) {
  size_t position = index * variable.type.width + element;
  return position < variable.initialWords.size()
             ? variable.initialWords[position]
             : 0;
}

MemRefType Emitter::getMemRefType(const Variable &variable, unsigned element) {
  if (!variable.length)
    return MemRefType::get({}, builder.getWordType());
  const Distribution &distribution = variable.distributions[element];
  Attribute space;
  if (distribution.getPartition() != unplaced)
    space =
        builder.getAttr<spatial::PartitionAttr>(distribution.getPartition());
  else if (distribution.ends.size() > 1)
    space = builder.getAttr<spatial::DistributionAttr>(distribution.ends,
                                                       distribution.partitions);
  return MemRefType::get(*variable.length, builder.getWordType(),
                         MemRefLayoutAttrInterface(), space);
}

Location Emitter::getLocation(const Variable &variable, unsigned element) {
  return NameLoc::get(builder.getStringAttr(getName(variable, element)),
                      variable.loc);
}

void Emitter::emitGlobal(const Variable &variable) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(functions.at(&program.functions.front()));
  for (unsigned element : llvm::seq(variable.type.width)) {
    MemRefType type = getMemRefType(variable, element);
    SmallVector<APInt> words;
    for (int64_t index : llvm::seq(type.getNumElements()))
      words.emplace_back(wordBits, getInitialWord(variable, index, element),
                         /*isSigned=*/true);
    auto contents = DenseElementsAttr::get(
        RankedTensorType::get(type.getShape(), type.getElementType()), words);
    std::string name = variable.name;
    if (variable.type.width > 1)
      name += "." + std::to_string(element);
    auto global = memref::GlobalOp::create(
        builder, getLocation(variable, element), name,
        builder.getStringAttr("private"), type, contents,
        /*constant=*/!variable.isAssigned, /*alignment=*/nullptr);
    symbols.insert(global);
    globals[&variable].push_back(global);
  }
}

Value Emitter::allocate(Location loc, MemRefType type) {
  // In the entry block, so that a loop does not grow the stack.
  OpBuilder::InsertionGuard guard(builder);
  if (lastAllocation)
    builder.setInsertionPointAfter(lastAllocation);
  else
    builder.setInsertionPointToStart(&functions[function].front());
  lastAllocation = memref::AllocaOp::create(builder, loc, type);
  return lastAllocation->getResult(0);
}

void Emitter::declareLocal(const Variable &variable) {
  if (variable.length && !variable.isAssigned)
    return emitGlobal(variable);
  for (unsigned element : llvm::seq(variable.type.width))
    values[&variable].push_back(allocate(getLocation(variable, element),
                                         getMemRefType(variable, element)));
}

void Emitter::initialise(const Variable &variable) {
  if (globals.contains(&variable))
    return;
  Words words;
  for (unsigned element : llvm::seq(variable.type.width)) {
    if (variable.length)
      initialiseArray(variable, element);
    else
      words.push_back(builder.createWord(getInitialWord(variable, 0, element)));
  }
  if (!variable.length)
    store(getAddresses(variable), words);
}

void Emitter::initialiseArray(const Variable &array, unsigned element) {
  Value memref = getMemRef(array, element);
  int64_t listed = *array.length;
  while (listed > 0 && getInitialWord(array, listed - 1, element) == 0)
    --listed;
  for (int64_t index : llvm::seq(listed)) {
    Value word = builder.createWord(getInitialWord(array, index, element));
    Value position = arith::ConstantIndexOp::create(builder, index);
    memref::StoreOp::create(builder, word, memref, position);
  }
  if (listed == *array.length)
    return;
  OpBuilder::InsertionGuard guard(builder);
  Value position =
      builder.createIndex(enterCountedLoop(listed, *array.length - listed));
  memref::StoreOp::create(builder, builder.createWord(0), memref, position);
}

Value Emitter::getMemRef(const Variable &variable, unsigned element) {
  if (!globals.contains(&variable))
    return values.at(&variable)[element];
  memref::GlobalOp global = globals.at(&variable)[element];
  return memref::GetGlobalOp::create(builder, global.getType(),
                                     global.getSymName());
}

SmallVector<Emitter::Address, 2> Emitter::getAddresses(const Variable &scalar) {
  SmallVector<Address, 2> addresses;
  for (auto [element, distribution] : llvm::enumerate(scalar.distributions))
    addresses.push_back(
        {getMemRef(scalar, element), {}, distribution.getPartition()});
  return addresses;
}

Emitter::Words Emitter::load(ArrayRef<Address> addresses) {
  Words words;
  for (const Address &address : addresses)
    words.push_back(
        memref::LoadOp::create(builder, address.memref, address.indices));
  return words;
}

Emitter::Words Emitter::store(ArrayRef<Address> addresses, const Words &words) {
  Words stored;
  for (auto [element, address] : llvm::enumerate(addresses)) {
    stored.push_back(builder.deliverTo(address.partition, words.get(element)));
    memref::StoreOp::create(builder, stored.back(), address.memref,
                            address.indices);
  }
  return stored;
}

} // namespace espalier::chlorophyll
