//===- Context.cpp - What is known and live at each item ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include "Frequency.h"

#include "target/GA144/Packer.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;
using ga144::Item;
using ga144::Operand;
using llvm::Error;

/// The most instructions that a loop in a window runs.
constexpr unsigned maxUnrolledLength = 160;

namespace espalier::superopt {

class Analysis {
public:
  Analysis(const ga144::NodeProgram &node, FlowGraph graph,
           const Premises &premises)
      : node(node), graph(std::move(graph)) {
    context.premises = premises;
  }

  llvm::Expected<Context> run();

private:
  using StepId = FlowGraph::StepId;

  void findAddresses();
  Facts evaluate(Operand operand) const;
  void findOperations();
  Contents getEntry() const;
  Error checkStep(const Dataflow &dataflow, StepId id) const;
  bool isDataOpcode(unsigned index) const;
  unsigned getLoopLength(unsigned index) const;
  void summarize(const Dataflow &dataflow);

  const ga144::NodeProgram &node;
  FlowGraph graph;
  Context context;
  std::vector<Operation> operations;
  /// The words that move or change when code does.
  std::bitset<ga144::ramWords> movable;
};

} // namespace espalier::superopt

void Analysis::findAddresses() {
  std::vector<ga144::Placement> placements = ga144::getPlacements(node);
  unsigned firstCode = llvm::find_if(node.items, isCode) - node.items.begin();
  context.fixedLabels.resize(node.labels.size());
  for (auto [item, placement] :
       llvm::zip(llvm::ArrayRef(node.items).take_front(firstCode), placements))
    if (item.kind == Item::Kind::Label &&
        !node.labels[item.operand.label].extended)
      context.fixedLabels[item.operand.label] = placement.address;
  if (firstCode == node.items.size())
    return;
  unsigned end = std::min(ga144::getPackedSize(node), ga144::ramWords);
  for (unsigned address = placements[firstCode].address; address < end;
       ++address)
    movable.set(address);
}

Facts Analysis::evaluate(Operand operand) const {
  operand = context.resolve(operand);
  return operand.isConstant() ? Facts::constant(operand.offset) : Facts();
}

void Analysis::findOperations() {
  Operation previous;
  for (const Item &item : node.items) {
    previous = operations.emplace_back(Operation{
        item.opcode, evaluate(item.operand),
        item.kind == Item::Kind::Label
            ? node.labels[item.operand.label].extended
            : previous.extended,
        item.opcode == Opcode::Xor && previous.opcode == Opcode::Dup});
  }
}

Contents Analysis::getEntry() const {
  Contents entry;
  if (node.a)
    entry[regA].facts = evaluate(*node.a);
  KnownBits b =
      evaluate(node.b.value_or(Operand::constant(ga144::ioAddress))).bits;
  entry[regB].facts = Facts::combine(
      {b.zeros | ~ga144::addressMask, b.ones & ga144::addressMask});
  return entry;
}

/// Checks what the flow graph took for granted.
Error Analysis::checkStep(const Dataflow &dataflow, StepId id) const {
  Opcode opcode = dataflow.getOperation(id).opcode;
  StepId call = dataflow.getContents(id)[regR].call;
  if (opcode == Opcode::Return ? call != graph.steps[id].call
                               : (opcode == Opcode::Pop || isLoopEnd(opcode)) &&
                                     call != FlowGraph::none)
    return refuse("it handles return addresses");
  if (!isAccess(opcode) || !dataflow.getAddress(id).isConstant())
    return Error::success();
  KnownBits address = dataflow.getAddress(id);
  if ((getCells(address) & movable).any())
    return refuse("it uses a numbered address within its code");
  if (ga144::isStore(opcode) &&
      (address.ones & ga144::addressMask) == ga144::ioAddress)
    return refuse("it drives pins, so its timing may matter");
  return Error::success();
}

bool Analysis::isDataOpcode(unsigned index) const {
  const Item &item = node.items[index];
  return isCode(item) && !ga144::isControl(item.opcode) &&
         !(item.opcode == Opcode::MultiplyStep && operations[index].extended);
}

/// The items of the counted loop whose count is at `index`, or 0. A loop that
/// does nothing is there to take time, and is not counted.
unsigned Analysis::getLoopLength(unsigned index) const {
  auto items = llvm::ArrayRef(node.items).drop_front(index);
  constexpr unsigned head = 2;
  if (items.size() <= head || items[0].kind != Item::Kind::Literal ||
      !items[0].operand.isConstant() || !items[1].is(Opcode::Push) ||
      items[head].kind != Item::Kind::Label ||
      operations[index].extended != operations[index + head].extended)
    return 0;
  unsigned end = head + 1;
  bool doesWork = false;
  for (; isDataOpcode(index + end); ++end) {
    if (items[end].is(Opcode::Push) || items[end].is(Opcode::Pop))
      return 0;
    doesWork |= !items[end].is(Opcode::Nop);
  }
  Operand label = items[head].operand;
  auto namesLabel = [&](const Item &item) {
    return item.operand.label == label.label;
  };
  bool isCounted =
      doesWork && isLoopEnd(items[end].opcode) && items[end].operand == label &&
      (items[0].operand.offset + 1) * (end - head - 1) <= maxUnrolledLength &&
      llvm::count_if(node.items, namesLabel) == 2 && node.entry != label;
  return isCounted ? end + 1 : 0;
}

/// Merges the steps of each item.
void Analysis::summarize(const Dataflow &dataflow) {
  std::vector<double> frequencies = estimateFrequencies(graph, dataflow);
  context.points.resize(node.items.size());
  llvm::BitVector seen(node.items.size());
  for (auto [id, step] : llvm::enumerate(graph.steps)) {
    Context::Point &point = context.points[step.item];
    for (auto [known, content] :
         llvm::zip_equal(point.known, dataflow.getContents(id)))
      known = seen[step.item] ? known.meet(content.facts) : content.facts;
    seen.set(step.item);
    point.live |= dataflow.getLive(id);
    point.frequency += frequencies[id];
  }
  for (unsigned index : seen.set_bits()) {
    Context::Point &point = context.points[index];
    point.pieceLength =
        std::max<unsigned>(getLoopLength(index), isDataOpcode(index));
    point.separable = !operations[index].clearsTop;
    point.extended = operations[index].extended;
  }
}

llvm::Expected<Context> Analysis::run() {
  findAddresses();
  findOperations();
  Dataflow dataflow(graph, operations, getEntry(), context.premises);
  for (StepId id = 0; id < graph.steps.size(); ++id)
    if (Error error = checkStep(dataflow, id))
      return error;
  summarize(dataflow);
  return std::move(context);
}

llvm::Expected<Context> Context::analyze(const ga144::NodeProgram &node,
                                         const Premises &premises) {
  llvm::Expected<FlowGraph> graph = FlowGraph::build(node);
  if (!graph)
    return graph.takeError();
  return Analysis(node, std::move(*graph), premises).run();
}

Operand Context::resolve(Operand operand) const {
  if (operand.isConstant() || !fixedLabels[operand.label])
    return operand;
  return Operand::constant(*fixedLabels[operand.label] + operand.offset);
}

Instruction Context::getInstruction(const Item &item) const {
  return {item.opcode, resolve(item.operand)};
}

Code Context::getCode(llvm::ArrayRef<Item> items) const {
  Code code;
  unsigned head = 0;
  for (const Item &item : items) {
    if (item.kind == Item::Kind::Label)
      head = code.size();
    else if (isLoopEnd(item.opcode))
      code.push_back(Instruction::loopEnd(code.size() - head));
    else
      code.push_back(getInstruction(item));
  }
  return code;
}
