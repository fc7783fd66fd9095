//===- Problems.cpp - Problems for the scheduler's tests ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "test/unit/Schedule/Problems.h"

#include "passes/Common/Random.h"

#include <bit>

namespace espalier::schedule::test {
using toolkit::Opcode;
using Kind = Node::Kind;

static VariableId addVariable(Problem &problem, Variable::Kind kind) {
  problem.variables.push_back({kind});
  return problem.variables.size() - 1;
}

Problem makeIntegration(unsigned bodies, unsigned steps, bool mayReassociate) {
  constexpr unsigned order = 12, none = ~0U;
  Problem problem;
  Block block;
  auto apply = [&](Opcode opcode, auto... operands) {
    return block.add({Kind::Compute,
                      opcode,
                      {operands...},
                      0,
                      0,
                      mayReassociate && opcode == Opcode::FAdd});
  };
  auto add = [&](NodeId a, NodeId b) {
    return a == none ? b : apply(Opcode::FAdd, a, b);
  };
  auto scale = [&](double factor, NodeId x) {
    return apply(Opcode::FMul,
                 block.add({.immediate = std::bit_cast<int64_t>(factor)}), x);
  };
  using Vector = std::vector<NodeId>;
  std::vector<Vector> state(order + 2);
  for (Vector &vector : state)
    for (unsigned i = 0; i < 3 * bodies; ++i)
      vector.push_back(
          block.add({.kind = Kind::Read,
                     .object = addVariable(problem, Variable::Kind::Input)}));
  Vector &now = state[0], &before = state[1];

  for (unsigned step = 0; step < steps; ++step) {
    Vector pull(now.size(), none);
    for (unsigned p = 0; p < bodies; ++p)
      for (unsigned q = p + 1; q < bodies; ++q) {
        NodeId offset[3], square = none;
        for (unsigned axis = 0; axis < 3; ++axis) {
          offset[axis] =
              apply(Opcode::FSub, now[3 * q + axis], now[3 * p + axis]);
          square = add(square, apply(Opcode::FMul, offset[axis], offset[axis]));
        }
        NodeId inverse = apply(
            Opcode::FDiv, block.add({.immediate = std::bit_cast<int64_t>(1.0)}),
            apply(Opcode::FSqrt, square));
        for (auto [body, mass] : {std::pair(p, q + 2.0), {q, -2.0 - p}})
          for (unsigned axis = 0; axis < 3; ++axis)
            pull[3 * body + axis] =
                add(pull[3 * body + axis],
                    apply(Opcode::FMul,
                          scale(mass, apply(Opcode::FMul, inverse, inverse)),
                          apply(Opcode::FMul, inverse, offset[axis])));
      }
    for (unsigned i = 0; i < now.size(); ++i) {
      NodeId difference = pull[i], sum = difference;
      for (unsigned k = 0; k < order; ++k) {
        NodeId old = std::exchange(state[2 + k][i], difference);
        difference = apply(Opcode::FSub, difference, old);
        if (k > 0)
          sum = add(sum, scale(1 / (k + 11.0), difference));
      }
      NodeId drift = apply(Opcode::FSub, now[i], before[i]);
      before[i] =
          std::exchange(now[i], add(now[i], add(drift, scale(0.56, sum))));
    }
  }

  // Velocities replace the earlier positions.
  for (unsigned i = 0; i < now.size(); ++i) {
    before[i] = scale(1.3, apply(Opcode::FSub, now[i], before[i]));
    for (unsigned k = 0; k < 3; ++k)
      before[i] = add(before[i], scale(0.37 / (k + 1), state[2 + k][i]));
  }
  for (const Vector &vector : state)
    for (NodeId value : vector)
      block.add({.kind = Kind::Write,
                 .operands = {value},
                 .object = addVariable(problem, Variable::Kind::Output)});
  problem.functions.push_back({"main", {block}});
  return problem;
}

namespace {

class RandomProblem {
public:
  explicit RandomProblem(uint64_t seed) : random(seed) {}
  Problem make(bool variesMachine);

private:
  static constexpr unsigned arrayWords = 12;

  NodeId add(Node node) { return blocks.back().add(std::move(node)); }
  NodeId constant(int64_t bits) { return add({.immediate = bits}); }
  NodeId compute(Opcode opcode, NodeId a, NodeId b) {
    Node node = {Kind::Compute, opcode, {a, b}};
    node.operands.resize(getNumOperands(opcode));
    return add(node);
  }
  NodeId read(VariableId id) { return add({.kind = Kind::Read, .object = id}); }
  void write(VariableId id, NodeId value) {
    add({.kind = Kind::Write, .operands = {value}, .object = id});
  }
  BlockId endBlock(Terminator terminator, double frequency);
  NodeId pickValue();
  NodeId pickCondition();
  void addAccess();
  void addNode();
  void addStatements(unsigned depth, FunctionId function, double frequency);

  Random random;
  Problem problem;
  std::vector<Block> blocks;
  std::vector<VariableId> readable, writable;
  /// Those of the current block.
  std::vector<NodeId> values, conditions;
};

} // namespace

BlockId RandomProblem::endBlock(Terminator terminator, double frequency) {
  terminator.next = blocks.size();
  blocks.back().terminator = terminator;
  blocks.emplace_back().frequency = frequency;
  values.clear();
  conditions.clear();
  return blocks.size() - 2;
}

NodeId RandomProblem::pickValue() {
  unsigned choice = random.below(10);
  if (choice == 0)
    return constant(random.below(5));
  if (choice < 3 || values.empty())
    return read(random.pick(readable));
  return random.pick(llvm::ArrayRef(values).take_back(choice < 7 ? 6 : 200));
}

NodeId RandomProblem::pickCondition() {
  if (!conditions.empty() && random.below(2))
    return random.pick(conditions);
  NodeId a = pickValue(), b = pickValue();
  NodeId condition =
      compute(Opcode(unsigned(Opcode::IEq) + random.below(6)), a, b);
  if (random.below(4) == 0)
    condition = compute(Opcode::Xor, condition, constant(1));
  else if (random.below(4) == 0)
    condition = compute(Opcode::And, a, constant(1));
  values.push_back(condition);
  return conditions.emplace_back(condition);
}

void RandomProblem::addAccess() {
  Node node = {.kind = Kind::Load,
               .object = random.below(problem.arrays.size())};
  // Nothing stores to the first array.
  if (node.object && random.below(2)) {
    node.kind = Kind::Store;
    node.operands.push_back(pickValue());
  }
  node.immediate = random.below(4);
  if (random.below(4)) {
    NodeId index = pickValue();
    index = compute(Opcode::And, index, constant(3));
    if (random.below(4) == 0) {
      index = compute(Opcode::IAdd, index, constant(5));
      node.immediate -= 3;
    }
    node.operands.push_back(index);
  }
  NodeId id = add(node);
  if (node.kind == Kind::Load)
    values.push_back(id);
}

void RandomProblem::addNode() {
  // Integers, so that no difference is lost in an infinity or a NaN.
  constexpr std::array opcodes = {Opcode::IAdd, Opcode::IAdd, Opcode::ISub,
                                  Opcode::ISub, Opcode::Xor,  Opcode::IMul,
                                  Opcode::IMul, Opcode::UDiv, Opcode::FNeg};
  unsigned choice = random.below(40);
  if (choice < 5) {
    NodeId value = pickValue();
    write(random.pick(writable), value);
  } else if (choice < 9) {
    addAccess();
  } else if (choice < 12) {
    values.push_back(
        add({.kind = Kind::Select,
             .operands = {pickCondition(), pickValue(), pickValue()}}));
  } else if (choice == 12) {
    values.push_back(add({.kind = Kind::Get}));
  } else if (choice == 13) {
    add({.kind = Kind::Put, .operands = {pickValue()}});
  } else if (choice == 14) {
    // It fails once in a long while.
    NodeId low = pickValue();
    low = compute(Opcode::And, low, constant(127));
    bool failsIfSet = random.below(2);
    add({.kind = failsIfSet ? Kind::FailIf : Kind::FailUnless,
         .operands = {compute(failsIfSet ? Opcode::IEq : Opcode::INe, low,
                              constant(77))},
         .immediate = 1});
  } else {
    NodeId a = pickValue(), b = pickValue();
    values.push_back(compute(random.pick(opcodes), a, b));
  }
}

void RandomProblem::addStatements(unsigned depth, FunctionId function,
                                  double frequency) {
  using End = Terminator::Kind;
  for (unsigned count = 1 + random.below(3); count--;) {
    for (unsigned nodes = random.below(random.below(8) ? 16 : 300); nodes--;)
      addNode();
    unsigned choice = depth ? random.below(4) : 3;
    if (choice == 0) {
      VariableId counter = addVariable(problem, Variable::Kind::Plain);
      write(counter, constant(1 + random.below(3)));
      BlockId top = endBlock({End::Jump}, frequency * 8) + 1;
      addStatements(depth - 1, function, frequency * 8);
      NodeId left = read(counter);
      write(counter, left = compute(Opcode::ISub, left, constant(1)));
      BlockId last = endBlock(
          {End::Branch, compute(Opcode::IEq, left, constant(0))}, frequency);
      blocks[last].terminator.otherwise = top;
    } else if (choice == 1) {
      BlockId test = endBlock({End::Branch, pickCondition()}, frequency / 2);
      addStatements(depth - 1, function, frequency / 2);
      BlockId arm = endBlock({End::Jump}, frequency / 2);
      addStatements(depth - 1, function, frequency / 2);
      blocks[test].terminator.otherwise = arm + 1;
      BlockId join = endBlock({End::Jump}, frequency) + 1;
      blocks[arm].terminator.next = join;
    } else if (unsigned later = problem.functions.size() - function - 1;
               choice == 2 && later) {
      endBlock(
          {.kind = End::Call, .callee = function + 1 + random.below(later)},
          frequency);
    }
  }
}

Problem RandomProblem::make(bool variesMachine) {
  if (variesMachine)
    for (const auto &parameter : toolkit::Machine::getParameters())
      problem.machine.*parameter.field =
          parameter.min + random.below(random.below(8) ? 5 : 8);
  problem.machine.processors = 1 + random.below(toolkit::maxProcessors);
  for (unsigned count = 3; count--;) {
    Array &array = problem.arrays.emplace_back();
    array.size = arrayWords;
    for (unsigned i = 0; i < arrayWords; ++i)
      array.words.push_back(random.below(1000));
  }
  for (unsigned count = 4; count--;)
    readable.push_back(addVariable(problem, Variable::Kind::Input));

  problem.functions.resize(1 + random.below(3));
  for (auto [id, function] : llvm::enumerate(problem.functions)) {
    blocks.assign(1, {});
    values.clear();
    conditions.clear();
    // Those of the first function are shared with the others.
    size_t shared = writable.size();
    for (unsigned count = 1 + random.below(random.below(4) ? 6 : 60);
         count--;) {
      NodeId value = pickValue();
      writable.push_back(addVariable(problem, Variable::Kind::Plain));
      write(readable.emplace_back(writable.back()), value);
    }
    addStatements(2, id, 1);
    for (VariableId variable :
         llvm::drop_begin(writable, id ? writable.size() : 0))
      write(addVariable(problem, Variable::Kind::Output), read(variable));
    blocks.back().terminator.kind =
        id ? Terminator::Kind::Return : Terminator::Kind::Halt;
    function = {"f" + std::to_string(id), blocks};
    size_t own =
        writable.size() - (id ? shared : std::min<size_t>(3, writable.size()));
    writable.resize(writable.size() - own);
    readable.resize(readable.size() - own);
  }
  return problem;
}

Problem makeRandomProblem(uint64_t seed, bool variesMachine) {
  return RandomProblem(seed).make(variesMachine);
}

} // namespace espalier::schedule::test
