//===- F18AProgram.cpp - Between f18a ops and ga144::Program --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "F18AProgram.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using ga144::Item;
using ga144::Opcode;
using ga144::Operand;

/// The attributes that several ops have in common.
constexpr StringLiteral targetName = "target";
constexpr StringLiteral verbatimName = "verbatim";

//===----------------------------------------------------------------------===//
// From ops
//===----------------------------------------------------------------------===//

namespace {

class NodeReader {
public:
  ga144::NodeProgram read(NodeOp node, SmallVectorImpl<Location> &origins);

private:
  void readItem(Operation *op, Origin origin);
  std::optional<Operand> read(Attribute attr);

  ga144::NodeProgram program;
  DenseMap<StringAttr, ga144::LabelId> labels;
};

} // namespace

std::optional<Operand> NodeReader::read(Attribute attr) {
  auto word = cast_if_present<WordAttr>(attr);
  if (!word)
    return std::nullopt;
  return Operand{word.getLabel() ? labels.at(word.getLabel()) : ga144::noLabel,
                 word.getOffset()};
}

void NodeReader::readItem(Operation *op, Origin origin) {
  auto add = [&](Item item) {
    item.origin = origin;
    item.verbatim = op->hasAttrOfType<UnitAttr>(verbatimName);
    program.items.push_back(item);
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](LabelOp op) { add(Item::label(labels.at(op.getLabelAttr()))); })
      .Case([&](LiteralOp op) { add(Item::literal(*read(op.getValue()))); })
      .Case([&](DataOp op) {
        for (Attribute value : op.getValues())
          add(Item::data(*read(value)));
      })
      .Case([&](AlignOp) { add(Item::align()); })
      .Case([&](OrgOp op) { add(Item::org(op.getAddress())); })
      .Case([&](InstructionOpInterface op) {
        auto target = read(op->getAttrOfType<WordAttr>(targetName));
        add(Item::branch(op.getOpcode(), target.value_or(Operand())));
      });
}

ga144::NodeProgram NodeReader::read(NodeOp node,
                                    SmallVectorImpl<Location> &origins) {
  auto addOrigin = [&](Location loc) -> Origin {
    origins.push_back(loc);
    return origins.size() - 1;
  };
  for (LabelOp label : node.getOps<LabelOp>())
    labels[label.getLabelAttr()] =
        program.addLabel(label.getLabel().str(), label.getExtended());
  program.id = node.getId();
  program.origin = addOrigin(node.getLoc());
  program.entry = read(node.getEntryAttr()).value_or(Operand());
  program.a = read(node.getAAttr());
  program.b = read(node.getBAttr());
  program.io = read(node.getIoAttr());
  for (Operation &op : *node.getBody())
    readItem(&op, addOrigin(op.getLoc()));
  return std::move(program);
}

ga144::NodeProgram f18a::toProgram(NodeOp node,
                                   SmallVectorImpl<Location> &origins) {
  return NodeReader().read(node, origins);
}

ga144::Program f18a::toProgram(ChipOp chip,
                               SmallVectorImpl<Location> &origins) {
  ga144::Program program;
  program.host = chip.getHostInterface();
  for (NodeOp node : chip.getOps<NodeOp>())
    program.nodes.push_back(toProgram(node, origins));
  return program;
}

//===----------------------------------------------------------------------===//
// To ops
//===----------------------------------------------------------------------===//

/// The name of the op among `Ops` that stands for `opcode`.
template <typename... Ops>
static StringRef findOpName(Opcode opcode) {
  StringRef name;
  auto consider = [&]<typename Op>() {
    if constexpr (requires { Op::opcode; })
      if (Op::opcode == opcode)
        name = Op::getOperationName();
  };
  (consider.template operator()<Ops>(), ...);
  return name;
}

static StringRef getOpName(Opcode opcode) {
  return findOpName<
#define GET_OP_LIST
#include "espalier/Dialect/F18A/F18AOps.cpp.inc"
      >(opcode);
}

namespace {

class NodeWriter {
public:
  NodeWriter(NodeOp node, const ga144::NodeProgram &program,
             ArrayRef<Location> origins)
      : node(node), builder(OpBuilder::atBlockEnd(node.getBody())),
        program(program), origins(origins) {}

  void write();

private:
  void nameLabels();
  /// Writes the first item, or a run of data. Returns the other items.
  ArrayRef<Item> writeItems(ArrayRef<Item> items);
  void writeInstruction(const Item &item, Location loc);
  WordAttr getWord(std::optional<Operand> operand);

  NodeOp node;
  OpBuilder builder;
  const ga144::NodeProgram &program;
  ArrayRef<Location> origins;
  SmallVector<StringAttr> labelNames;
};

} // namespace

void NodeWriter::nameLabels() {
  llvm::StringSet<> taken;
  for (auto [id, label] : llvm::enumerate(program.labels)) {
    std::string name = label.name.empty() ? "label" : label.name;
    while (!taken.insert(name).second)
      name += "_" + std::to_string(id);
    labelNames.push_back(builder.getStringAttr(name));
  }
}

WordAttr NodeWriter::getWord(std::optional<Operand> operand) {
  if (!operand)
    return {};
  return WordAttr::get(builder.getContext(),
                       operand->isConstant() ? StringAttr()
                                             : labelNames[operand->label],
                       operand->offset);
}

void NodeWriter::writeInstruction(const Item &item, Location loc) {
  OperationState state(loc, getOpName(item.opcode));
  if (ga144::isBranch(item.opcode) || !item.operand.isConstant())
    state.addAttribute(targetName, getWord(item.operand));
  if (item.verbatim &&
      llvm::is_contained(state.name.getAttributeNames(), verbatimName))
    state.addAttribute(verbatimName, builder.getUnitAttr());
  builder.create(state);
}

ArrayRef<Item> NodeWriter::writeItems(ArrayRef<Item> items) {
  const Item &item = items.front();
  Location loc = getOriginLoc(item.origin, origins, node.getLoc());
  switch (item.kind) {
  case Item::Kind::Label:
    LabelOp::create(builder, loc, labelNames[item.operand.label].getValue(),
                    program.labels[item.operand.label].extended, item.verbatim);
    break;
  case Item::Kind::Instruction:
    writeInstruction(item, loc);
    break;
  case Item::Kind::Literal:
    LiteralOp::create(builder, loc, getWord(item.operand));
    break;
  case Item::Kind::Align:
    AlignOp::create(builder, loc);
    break;
  case Item::Kind::Org:
    OrgOp::create(builder, loc, item.operand.offset);
    break;
  case Item::Kind::Data: {
    SmallVector<Attribute> values;
    for (const Item &data : items) {
      if (data.kind != item.kind || data.verbatim != item.verbatim ||
          getOriginLoc(data.origin, origins, node.getLoc()) != loc)
        break;
      values.push_back(getWord(data.operand));
    }
    DataOp::create(builder, loc, builder.getArrayAttr(values), item.verbatim);
    return items.drop_front(values.size());
  }
  }
  return items.drop_front();
}

void NodeWriter::write() {
  nameLabels();
  node.setEntryAttr(program.entry == Operand() ? WordAttr()
                                               : getWord(program.entry));
  node.setAAttr(getWord(program.a));
  node.setBAttr(getWord(program.b));
  node.setIoAttr(getWord(program.io));
  for (ArrayRef<Item> items = program.items; !items.empty();)
    items = writeItems(items);
}

void f18a::replaceBody(NodeOp node, const ga144::NodeProgram &program,
                       ArrayRef<Location> origins) {
  node.getBody()->clear();
  NodeWriter(node, program, origins).write();
}

NodeOp f18a::buildNode(OpBuilder &builder, Location loc,
                       const ga144::NodeProgram &program,
                       ArrayRef<Location> origins) {
  auto node = NodeOp::create(
      builder, getOriginLoc(program.origin, origins, loc),
      program.id.getNumber(), WordAttr(), WordAttr(), WordAttr(), WordAttr());
  node.getBodyRegion().emplaceBlock();
  replaceBody(node, program, origins);
  return node;
}

ChipOp f18a::buildChip(OpBuilder &builder, Location loc,
                       const ga144::Program &program,
                       ArrayRef<Location> origins) {
  auto getPort = [&](std::optional<ga144::HostPort> end) {
    return end ? HostPortAttr::get(builder.getContext(), end->node.getNumber(),
                                   end->port, end->bits)
               : HostPortAttr();
  };
  const auto &[input, output, done] = program.host;
  auto chip = ChipOp::create(builder, loc, getPort(input), getPort(output),
                             done ? builder.getI32IntegerAttr(done->getNumber())
                                  : IntegerAttr());
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&chip.getBodyRegion());
  for (const ga144::NodeProgram &node : program.nodes)
    buildNode(builder, loc, node, origins);
  return chip;
}
