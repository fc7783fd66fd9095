//===- Whereabouts.cpp - Where the source ended up ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Whereabouts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;

namespace espalier::chlorophyll {

static ga144::NodeId toNode(spatial::CoordAttr coord) {
  return {int(coord.getRow()), int(coord.getColumn())};
}

/// Messages, constants and control carry the location of what they serve, but
/// stand wherever they are needed.
static bool doesWork(Operation *op) {
  return op->getNumResults() != 0 && op->getNumRegions() == 0 &&
         !isa<arith::ConstantOp, arith::CmpIOp, arith::IndexCastOp,
              spatial::ReceiveOp, spatial::CallOp>(op);
}

Whereabouts::Whereabouts(const Program &program, spatial::NetworkOp network) {
  for (auto core : network.getOps<spatial::CoreOp>()) {
    cores.push_back(toNode(core.getCoordAttr()));
    core.walk([&](Operation *op) {
      if (doesWork(op))
        read(op, op->getLoc(), {});
    });
  }
  for (const Function &function : program.functions)
    visit(function.body, function);
}

void Whereabouts::read(Operation *op, Location loc, Marks marks) {
  if (auto call = dyn_cast<CallSiteLoc>(loc))
    return read(op, call.getCallee(), marks);
  if (auto named = dyn_cast<NameLoc>(loc)) {
    marks.name = named.getName();
    return read(op, named.getChildLoc(), marks);
  }
  if (auto fused = dyn_cast<FusedLoc>(loc)) {
    if (auto instance = dyn_cast_if_present<StringAttr>(fused.getMetadata()))
      marks.instance = instance;
    if (auto element = dyn_cast_if_present<IntegerAttr>(fused.getMetadata()))
      marks.element = element.getInt();
    // The innermost range is the one that counts in the source's indices.
    if (auto range =
            dyn_cast_if_present<DenseI64ArrayAttr>(fused.getMetadata()))
      marks.elements = {range[0], range[1]};
    for (Location part : fused.getLocations())
      read(op, part, marks);
    return;
  }

  unsigned core = cores.size() - 1;
  if (auto array = dyn_cast<spatial::StorageOp>(op)) {
    storage[{marks.name, loc}].push_back(
        {marks.elements.value_or(Interval{0, wordValues}), core,
         array.getBank() ? std::optional(toNode(array.getCoordAttr()))
                         : std::nullopt});
    return;
  }
  SmallVector<Cores, 1> &words = operators[{marks.instance, loc}];
  words.resize(std::max<size_t>(words.size(), marks.element + 1));
  words[marks.element].insert(core);
}

void Whereabouts::note(DenseMap<Word, Cores> &table, const Variable &variable,
                       std::optional<unsigned> element, const Expr &value,
                       StringRef instance) const {
  if (value.kind == Expr::Kind::Send)
    return note(table, variable, element, *value.operands.front(), instance);
  SmallVector<Cores, 1> words = findOperator(instance, value.loc);
  words.resize(value.type.width);
  for (unsigned word : llvm::seq(element ? 1 : variable.type.width))
    llvm::set_union(table[{&variable, element.value_or(word)}],
                    words[word < words.size() ? word : 0]);
}

void Whereabouts::visit(const Expr &expr, StringRef instance, bool isInReduce) {
  if (expr.kind == Expr::Kind::Binary)
    operators[{instance, expr.loc}].resize(expr.type.width);
  if (expr.kind == Expr::Kind::Assign || expr.kind == Expr::Kind::Exchange)
    note(writers, *expr.operands[0]->variable, expr.operands[0]->element,
         *expr.operands[1], instance);
  if (expr.kind == Expr::Kind::Call)
    for (auto [parameter, argument] :
         llvm::zip_equal(expr.callee->parameters, expr.operands))
      note(writers, *parameter, std::nullopt, *argument, instance);
  if (expr.kind == Expr::Kind::Load && isInReduce)
    reduced.insert(expr.variable);
  for (const ExprPtr &operand : expr.operands) {
    if (operand->kind == Expr::Kind::Load && !expr.type.isVoid())
      note(readers, *operand->variable, operand->element, expr, instance);
    visit(*operand, instance, isInReduce || expr.kind == Expr::Kind::Reduce);
  }
}

void Whereabouts::visit(const Body &body, const Function &function) {
  for (const Stmt &statement : body.statements) {
    const Variable *target = statement.kind == Stmt::Kind::Return
                                 ? function.result
                                 : statement.variable;
    if (target && statement.value)
      note(writers, *target, std::nullopt, *statement.value, function.instance);
    for (const Expr *expr : {statement.value.get(), statement.limit.get()})
      if (expr)
        visit(*expr, function.instance);
    visit(statement.body, function);
    visit(statement.otherwise, function);
  }
}

SmallVector<Whereabouts::Cores, 1>
Whereabouts::findOperator(StringRef instance, Location loc) const {
  return operators.lookup({instance, loc});
}

ArrayRef<Whereabouts::Storage>
Whereabouts::findStorage(const Variable &variable, unsigned element) const {
  std::string name = variable.getName(element);
  auto found = storage.find({name, variable.loc});
  return found == storage.end() ? ArrayRef<Storage>() : found->second;
}

Whereabouts::Cores Whereabouts::findScalar(const Variable &variable,
                                           unsigned element) const {
  Cores found;
  for (const Storage &cell : findStorage(variable, element))
    found.insert(cell.core);
  for (const auto *table : {&writers, &readers})
    if (found.empty())
      found = table->lookup({&variable, element});
  return found;
}

} // namespace espalier::chlorophyll
