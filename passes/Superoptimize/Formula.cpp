//===- Formula.cpp - Code without accesses, as a function -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Formula.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

bool Formula::covers(Instruction instruction, bool extended) {
  Opcode opcode = instruction.opcode;
  return !isAccess(opcode) && !ga144::isControl(opcode) &&
         opcode != Opcode::MultiplyStep && opcode != Opcode::SetB &&
         !(opcode == Opcode::Add && extended) &&
         instruction.literal.isConstant();
}

Formula::Formula(CodeRef code) {
  assert(code.size() <= maxLength && "too many operations");
  for (Register reg = 0; reg < numRegisters; ++reg)
    results[reg] = getLeaf(reg);
  for (Instruction instruction : code) {
    Opcode opcode = instruction.opcode;
    if (!instruction.isLiteral() && !isArithmetic(opcode)) {
      results.shuffle(opcode);
      continue;
    }
    Operation operation = {instruction};
    if (instruction.isLiteral())
      results.push(junk);
    else
      operation.t = results[regT];
    if (isBinary(opcode))
      operation.s = (results.pop(), results[regT]);
    results[regT] = firstOperation + operations.size();
    operations.push_back(operation);
  }
}

bool Formula::computesWith(Id id) const {
  return llvm::any_of(operations, [&](const Operation &operation) {
    return operation.s == id || operation.t == id;
  });
}

void Formula::evaluate(Table &table, Word width) const {
  if (table.size() < firstOperation + operations.size())
    table.resize(firstOperation + operations.size());
  Samples *result = &table[firstOperation];
  for (auto [instruction, s, t] : operations)
    *result++ = instruction.isLiteral()
                    ? Samples::constant(instruction.literal.offset)
                    : compute(instruction.opcode, table[s], table[t]) & width;
}
