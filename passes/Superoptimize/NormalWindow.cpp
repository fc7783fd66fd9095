//===- NormalWindow.cpp - Windows without their accidents -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "NormalWindow.h"
#include "Stacks.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;
using ga144::Operand;
using ga144::Port;

static std::optional<Port> getPort(Operand operand) {
  for (Port port : ga144::allPorts)
    if (operand == Operand::constant(ga144::getAddress(port)))
      return port;
  return std::nullopt;
}

static std::optional<Port> getPort(const Facts &facts) {
  return facts.bits.isConstant() ? getPort(Operand::constant(facts.bits.ones))
                                 : std::nullopt;
}

namespace {

/// Follows the values that are in the registers at the start of a window.
struct Usage {
  explicit Usage(const Window &window);

  /// What the registers hold at the end: one more than the register whose value
  /// it is, or one of the following.
  Stacks<uint8_t> results;
  static constexpr uint8_t portLiteral = numRegisters + 1;
  static constexpr uint8_t other = numRegisters + 2;
  /// By the same numbers: what arithmetic reads.
  std::bitset<other + 1> operands;
  bool hasAccess = false;
  bool namesPort = false;
};

} // namespace

Usage::Usage(const Window &window) {
  for (Register reg = 0; reg < numRegisters; ++reg)
    results[reg] = reg + 1;
  for (auto [opcode, literal] : unroll(window.code)) {
    hasAccess |= isAccess(opcode);
    if (opcode == Opcode::MultiplyStep)
      operands.set(results[regS]).set(std::exchange(results[regA], other));
    if (isBinary(opcode))
      operands.set(results.pop());
    if (isArithmetic(opcode))
      operands.set(std::exchange(results[regT], other));
    else if (ga144::isFetch(opcode))
      results.push(getPort(literal) ? portLiteral : other);
    else if (ga144::isStore(opcode))
      results.pop();
    else
      results.shuffle(opcode);
    namesPort |= results[regT] == portLiteral;
  }
}

/// Makes cells live beneath a few that the window only passes over, so that it
/// does not matter how many of those there are.
static void roundDepth(llvm::MutableArrayRef<Word> live,
                       llvm::ArrayRef<uint8_t> results) {
  constexpr unsigned freeCells = 4;
  unsigned depth = live.size();
  while (depth > 0 && !live[depth - 1])
    --depth;
  if (depth < 3 || !live[depth - 2] || !live[depth - 3])
    return;
  for (; depth + freeCells < live.size() &&
         results[depth] == results[depth - 3] + 3;
       ++depth)
    live[depth] = ga144::wordMask;
}

void NormalWindow::forgetContext() {
  Usage usage(window);
  auto isCell = [](Word word) { return !(word & ga144::ioBit); };
  bool mayUseCells = llvm::any_of(window.code, [&](Instruction instruction) {
    return instruction.isLiteral() && isCell(instruction.literal.offset);
  });
  for (auto [reg, facts] : llvm::enumerate(window.known)) {
    bool isAtHand = llvm::is_contained({regT, regS, regR, regA, regB}, reg);
    bool isUseful =
        getPort(facts) ? usage.hasAccess || usage.namesPort
        : reg == regB
            ? usage.hasAccess || contains(window.code, Opcode::SetB)
            : facts.bits.isConstant() ||
                  (reg == regA && contains(window.code, Opcode::SetA));
    if (!usage.operands[reg + 1] && !(isAtHand && isUseful))
      facts = {};
    mayUseCells |= facts.bits.isConstant() && isCell(facts.bits.ones);
  }
  if (!usage.hasAccess)
    window.ports = {};
  if (!usage.hasAccess || !mayUseCells)
    window.live.ram.set();

  for (auto [bits, result] :
       llvm::zip(window.live.bits, usage.results.registers))
    if (bits && result <= numRegisters)
      bits = ga144::wordMask;
  for (auto [top, depth] : {std::pair(regT, ga144::dataStackDepth),
                            std::pair(regR, ga144::returnStackDepth)})
    roundDepth({&window.live.bits[top], depth},
               {&usage.results.registers[top], depth});
}

/// Numbers that are computed with stay as they are.
void NormalWindow::renamePorts() {
  Usage usage(window);
  bool isNumber = usage.operands[Usage::portLiteral];
  for (auto [reg, facts] : llvm::enumerate(window.known))
    isNumber |= usage.operands[reg + 1] && getPort(facts);
  if (isNumber) {
    llvm::append_range(ports, ga144::allPorts);
    return;
  }

  auto rename = [&](Port port) {
    if (!llvm::is_contained(ports, port))
      ports.push_back(port);
    return ga144::allPorts[llvm::find(ports, port) - ports.begin()];
  };
  for (Facts &facts : window.known)
    if (std::optional<Port> port = getPort(facts))
      facts = Facts::constant(ga144::getAddress(rename(*port)));
  for (Instruction &instruction : window.code)
    if (std::optional<Port> port = getPort(instruction.literal))
      instruction = Instruction::number(ga144::getAddress(rename(*port)));
  PortRanges ranges = {};
  for (Port port : llvm::to_vector(ports))
    ranges[unsigned(rename(port))] = window.ports[unsigned(port)];
  window.ports = ranges;
  llvm::for_each(ga144::allPorts, rename);
}

void NormalWindow::renameLabels() {
  for (Instruction &instruction : window.code) {
    ga144::LabelId &label = instruction.literal.label;
    if (label == ga144::noLabel)
      continue;
    if (!llvm::is_contained(labels, label))
      labels.push_back(label);
    label = llvm::find(labels, label) - labels.begin();
  }
}

NormalWindow::NormalWindow(Window original) : window(std::move(original)) {
  forgetContext();
  renamePorts();
  renameLabels();
}

Code NormalWindow::restore(CodeRef code) const {
  Code restored(code);
  for (Instruction &instruction : restored) {
    Operand &literal = instruction.literal;
    if (std::optional<Port> port = getPort(literal))
      literal.offset = ga144::getAddress(
          ports[llvm::find(ga144::allPorts, *port) - ga144::allPorts.begin()]);
    else if (!literal.isConstant())
      literal.label = labels[literal.label];
  }
  return restored;
}
