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
      module(ModuleOp::create(program.loc)), symbols(*module),
      nextPartition(program.firstFreePartition) {}

void Emitter::emitDirectives() {
  auto getCoord = [&](ga144::NodeId node) {
    return builder.getAttr<spatial::CoordAttr>(node.row, node.column);
  };
  for (const auto &[partition, pin] : program.pins)
    spatial::PlaceOp::create(builder, pin.loc, partition, getCoord(pin.node));
  for (const auto &[partition, bound] : program.confinements) {
    auto coords =
        llvm::to_vector_of<Attribute>(llvm::map_range(bound.nodes, getCoord));
    spatial::ConfineOp::create(builder, bound.loc, partition,
                               builder.getArrayAttr(coords), bound.isDivisible);
  }
  for (auto [partition, loc] : program.noRelays)
    spatial::NoRelayOp::create(builder, loc, partition);
  sharedPartitions.insert_range(llvm::make_first_range(program.pins));
  sharedPartitions.insert_range(llvm::make_first_range(program.confinements));
  sharedPartitions.insert_range(llvm::make_first_range(program.noRelays));
}

OwningOpRef<ModuleOp> Emitter::emit() {
  builder.setInsertionPointToEnd(module->getBody());
  emitDirectives();
  // Functions come first, so that it is a global that yields in a clash.
  for (const Function &source : program.functions)
    getFunction(source);
  for (const Variable &variable : program.variables) {
    if (variable.kind != Variable::Kind::Global)
      continue;
    emitGlobal(variable);
    for (const Distribution &distribution : variable.distributions)
      sharedPartitions.insert_range(distribution.partitions);
  }
  for (; !pending.empty(); pending.pop_front()) {
    callees = copy = pending.front().second;
    emitFunction(*pending.front().first);
  }
  return std::move(module);
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

func::FuncOp Emitter::getFunction(const Function &source) {
  func::FuncOp &op = callees->functions[&source];
  if (op)
    return op;
  bool isMain = &source == program.main;
  SmallVector<Type> inputs;
  for (const Variable *parameter : source.parameters)
    inputs.append(parameter->type.width, builder.getWordType());
  // What `int main()` returns goes nowhere.
  SmallVector<Type> results(isMain ? 0 : source.result->type.width,
                            builder.getWordType());
  op = func::FuncOp::create(source.loc, source.name,
                            builder.getFunctionType(inputs, results));
  if (!isMain)
    op.setPrivate();
  op.setNoInline(source.isActor && !isMain);
  symbols.insert(op);
  pending.emplace_back(&source, callees);
  return op;
}

static bool returnsEarly(const Body &body) {
  return llvm::any_of(body.statements, [](const Stmt &statement) {
    return statement.exits.returns && statement.kind != Stmt::Kind::Return;
  });
}

void Emitter::emitFunction(const Function &source) {
  func::FuncOp op = functionOp = getFunction(source);
  function = &source;
  lastAllocation = nullptr;
  runningFlag = nullptr;
  builder.instance = source.instance.empty()
                         ? nullptr
                         : builder.getStringAttr(source.instance);
  builder.setLoc(builder.locate(source.loc));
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

  if (source.assembly)
    emitInvocation(source);
  emitStatements(source.body.statements);
  func::ReturnOp::create(builder, op.getNumResults() == 0
                                      ? Words()
                                      : load(getAddresses(*source.result)));
}

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

int64_t Emitter::resolve(const Distribution &place,
                         std::optional<int64_t> index) {
  if (place.selector)
    index = partBegins.at(place.selector);
  int64_t partition = place.getPartition(index);
  if (!copy->isApart || partition == unplaced ||
      sharedPartitions.contains(partition))
    return partition;
  auto [entry, isNew] = copy->partitions.try_emplace(partition, nextPartition);
  nextPartition += isNew;
  return entry->second;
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
  if (int64_t partition = resolve(distribution); partition != unplaced) {
    space = builder.getAttr<spatial::PartitionAttr>(partition);
  } else if (distribution.ends.size() > 1 && !distribution.selector) {
    auto partitions = llvm::map_to_vector(distribution.ends, [&](int64_t end) {
      return resolve(distribution, end - 1);
    });
    space = builder.getAttr<spatial::DistributionAttr>(distribution.ends,
                                                       partitions);
  }
  return MemRefType::get(*variable.length, builder.getWordType(),
                         MemRefLayoutAttrInterface(), space);
}

Location Emitter::getLocation(const Variable &variable, unsigned element) {
  return NameLoc::get(builder.getStringAttr(variable.getName(element)),
                      variable.loc);
}

memref::GlobalOp Emitter::createGlobal(const Variable &variable,
                                       unsigned element, MemRefType type,
                                       int64_t first) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(
      copies.front().functions.at(&program.functions.front()));
  SmallVector<APInt> words;
  for (int64_t index : llvm::seq(first, first + type.getNumElements()))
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
  return global;
}

void Emitter::emitGlobal(const Variable &variable) {
  auto &elements = globals[&variable];
  elements.assign(variable.type.width, {});
  for (auto [element, pieces] : llvm::enumerate(elements)) {
    if (variable.copies.empty()) {
      pieces = {
          createGlobal(variable, element, getMemRefType(variable, element), 0)};
      continue;
    }
    const Distribution &distribution = variable.distributions[element];
    int64_t begin = 0;
    for (auto [held, end] :
         llvm::zip_equal(variable.copies[element], distribution.ends)) {
      int64_t partition = resolve(distribution, end - 1);
      auto type = MemRefType::get(
          held.size(), builder.getWordType(), MemRefLayoutAttrInterface(),
          partition == unplaced
              ? nullptr
              : builder.getAttr<spatial::PartitionAttr>(partition));
      pieces.push_back(held.empty()
                           ? nullptr
                           : createGlobal(variable, element, type, held.begin));
      // As the pieces of any array are marked.
      auto owned =
          builder.getDenseI64ArrayAttr({std::exchange(begin, end), end});
      if (memref::GlobalOp global = pieces.back())
        global->setLoc(builder.getFusedLoc({global.getLoc()}, owned));
    }
  }
}

Value Emitter::allocate(Location loc, MemRefType type) {
  // In the entry block, so that a loop does not grow the stack.
  OpBuilder::InsertionGuard guard(builder);
  if (lastAllocation)
    builder.setInsertionPointAfter(lastAllocation);
  else
    builder.setInsertionPointToStart(&functionOp.front());
  lastAllocation = memref::AllocaOp::create(builder, loc, type);
  return lastAllocation->getResult(0);
}

void Emitter::declareLocal(const Variable &variable) {
  if (variable.length && !variable.isAssigned)
    return emitGlobal(variable);
  values[&variable].clear();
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

Value Emitter::getMemRef(const Variable &variable, unsigned element,
                         size_t piece) {
  if (!globals.contains(&variable))
    return values.at(&variable)[element];
  memref::GlobalOp global = globals.at(&variable)[element][piece];
  return memref::GetGlobalOp::create(builder, global.getType(),
                                     global.getSymName());
}

SmallVector<Emitter::Address, 2> Emitter::getAddresses(const Variable &scalar) {
  SmallVector<Address, 2> addresses;
  for (auto [element, distribution] : llvm::enumerate(scalar.distributions)) {
    int64_t partition = resolve(distribution);
    if (partition == unplaced && &scalar == function->result)
      partition = copy->home;
    addresses.push_back({getMemRef(scalar, element), {}, partition});
  }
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
