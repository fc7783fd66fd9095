//===- PackerTest.cpp - Tests of packing and of round trips ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "TestSupport.h"
#include "target/GA144/Semantics.h"

#include <random>

using namespace espalier::ga144;
using namespace espalier::ga144::test;

namespace {

/// Runs items one by one, knowing nothing of words and slots.
struct ItemMachine : Registers<Word>, WordArithmetic {
  ItemMachine() : Registers(0) {}

  static Word load(Word) { return 0; }
  static void store(Word, Word) {}
  bool isExtended() const { return extended; }

  bool takesBranch(Opcode opcode) {
    if (opcode == Opcode::If || opcode == Opcode::MinusIf)
      return opcode == Opcode::If ? t == 0 : t < signBit;
    if (opcode != Opcode::Next && opcode != Opcode::MicroNext)
      return true;
    if (r-- != 0)
      return true;
    popReturn();
    return false;
  }

  /// Runs from the first item to a jump to a constant address.
  void run(const NodeProgram &node) {
    std::vector<std::pair<size_t, bool>> callers;
    for (size_t next = 0;;) {
      const Item &item = node.items[next++];
      if (item.kind == Item::Kind::Label) {
        extended = node.labels[item.operand.label].extended;
      } else if (item.kind == Item::Kind::Literal) {
        push(item.operand.offset);
      } else if (!isControl(item.opcode)) {
        execute(*this, item.opcode);
      } else if (item.is(Opcode::Return)) {
        std::tie(next, extended) = callers.back();
        callers.pop_back();
      } else if (item.operand.isConstant()) {
        return;
      } else if (takesBranch(item.opcode)) {
        if (item.is(Opcode::Call))
          callers.emplace_back(next, extended);
        next = llvm::find_if(node.items,
                             [&](const Item &other) {
                               return other.kind == Item::Kind::Label &&
                                      other.operand == item.operand;
                             }) -
               node.items.begin();
      }
    }
  }

  bool extended = false;
};

/// Makes programs that end, full of adds, branches and changes of mode.
struct Generator {
  unsigned draw(unsigned limit) { return random() % limit; }
  LabelId makeLabel() { return node.addLabel("", draw(5) == 0); }
  void add(Item item) { node.items.push_back(item); }

  void addBlock(unsigned depth, std::optional<LabelId> routine) {
    using enum Opcode;
    constexpr std::array opcodes = {Add, Add,  Add,  MultiplyStep, Dup,
                                    Dup, Over, Drop, ShiftRight,   Not,
                                    Xor, SetA, GetA, ShiftLeft};
    for (unsigned count = draw(depth == 0 ? 14 : 5); count; --count) {
      unsigned choice = draw(depth < 2 ? 10 : 7);
      if (choice < 6) {
        add(Item::instruction(opcodes[draw(opcodes.size())]));
      } else if (choice == 6) {
        add(Item::literal(Operand::constant(draw(wordMask))));
      } else if (choice == 7) {
        LabelId end = makeLabel();
        add(Item::branch(std::array{If, MinusIf, Jump}[draw(3)],
                         Operand::address(end)));
        addBlock(depth + 1, routine);
        add(Item::label(end));
      } else if (choice == 8) {
        LabelId head = makeLabel();
        add(Item::literal(Operand::constant(draw(4))));
        add(Item::instruction(Push));
        add(Item::label(head));
        addBlock(depth + 1, routine);
        add(Item::branch(draw(2) ? Next : MicroNext, Operand::address(head)));
      } else if (routine) {
        add(Item::branch(Call, Operand::address(*routine)));
      }
    }
  }

  void generate() {
    LabelId routine = makeLabel();
    addBlock(0, routine);
    add(Item::branch(Opcode::Jump, Operand::constant(warmAddress)));
    add(Item::label(routine));
    addBlock(1, std::nullopt);
    add(Item::instruction(Opcode::Return));
  }

  std::mt19937 random;
  NodeProgram node = {};
};

} // namespace

TEST(GA144Packer, KeepsTheMeaningOfRandomPrograms) {
  unsigned checked = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(seed);
    Generator generator{std::mt19937(seed)};
    generator.generate();
    const NodeProgram &node = generator.node;
    if (getPackedSize(node) > ramWords)
      continue;
    Image image = expectValue(pack({{node}, {}})).image;
    ASSERT_EQ(image.getTotalWords(), getPackedSize(node));

    // The emulator also fails on an add without its nop.
    RunResult result = expectValue(emulate(image, {}));
    ASSERT_EQ(result.nodes.size(), 1U);
    const NodeState &state = result.nodes.front();
    ItemMachine expected;
    expected.run(node);
    ASSERT_EQ(std::tie(state.t, state.s, state.a),
              std::tie(expected.t, expected.s, expected.a));
    for (unsigned depth = 0; depth < ringCells; ++depth)
      ASSERT_EQ(state.dataRing[depth], expected.dataRing[depth]);
    ++checked;
  }
  EXPECT_GT(checked, 2500U);
}

TEST(GA144Packer, MeasuresCodeFarLargerThanANode) {
  NodeProgram node;
  for (unsigned i = 0; i < 20'000; ++i) {
    LabelId end = node.addLabel("");
    node.items.insert(node.items.end(),
                      {Item::instruction(Opcode::Dup),
                       Item::branch(Opcode::If, Operand::address(end)),
                       Item::literal(Operand::constant(i)), Item::label(end)});
  }
  EXPECT_EQ(getPackedSize(node), 60'000U);
}

TEST(GA144RoundTrip, AnyImageSurvivesJsonAndAssembly) {
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 500; ++trial) {
    NodeImage node;
    node.id = {7, int(random() % numColumns)};
    node.p = random() % (trial % 4 ? ramWords : programCounterMask);
    node.a = random() & wordMask;
    node.b = random() & addressMask;
    node.io = random() & wordMask;
    node.ram.resize(random() % (ramWords + 1));
    for (Word &word : node.ram)
      word = random() & (random() % 2 ? wordMask : 0x3E03F);
    HostPort port = {node.id, Port::Up};
    Image image = {{node}, {port, port, node.id}};
    ASSERT_EQ(toJson(expectValue(readImage(toJson(image)))), toJson(image));
    ASSERT_EQ(toJson(reassemble(image)), toJson(image));
  }
}

TEST(GA144RoundTrip, EditorsDoNotChangeTheProgram) {
  EXPECT_EQ(toJson(assembleText("\xEF\xBB\xBFNODE 007 asm\r\n\\ caf\xC3\xA9\r\n"
                                "\tDUP >r r> ( \xE2\x86\x92 )\r\ninv xor")
                       .image),
            toJson(assembleText("node 7 asm\ndup push pop\n- or\n").image));
}
