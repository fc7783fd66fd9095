//===- ResidualBuilder.cpp - Builds the residual program ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/PartialEvaluation/ResidualBuilder.h"
#include "Identities.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::pe;

std::optional<APInt> pe::getStaticInteger(PartialValue value) {
  if (auto integer =
          dyn_cast_if_present<IntegerAttr>(dyn_cast<Attribute>(value)))
    return integer.getValue();
  return std::nullopt;
}

static bool isStaticScalar(Attribute value, Type type) {
  return type.isSignlessIntOrIndexOrFloat() &&
         isa<IntegerAttr, FloatAttr>(value) &&
         cast<TypedAttr>(value).getType() == type;
}

PartialValue pe::toPartialValue(Value value) {
  if (auto constant = value.getDefiningOp<arith::ConstantOp>())
    return constant.getValue();
  return value;
}

ResidualBuilder::ResidualBuilder(Block &body, MLIRContext *context)
    : body(body), builder(context) {
  builder.setInsertionPointToEnd(&body);
}

ResidualBuilder::~ResidualBuilder() {
  body.getOperations().splice(body.begin(), constantBlock.getOperations());
}

Operation *ResidualBuilder::append(Operation *op) {
  op->walk([&](Operation *) { ++size; });
  return builder.insert(op);
}

void ResidualBuilder::splice(Block &block) {
  Block *current = builder.getInsertionBlock();
  current->getOperations().splice(current->end(), block.getOperations());
}

Operation *ResidualBuilder::appendLike(Operation *prototype,
                                       ValueRange operands) {
  ++size;
  return builder.insert(Operation::create(
      prototype->getLoc(), prototype->getName(), prototype->getResultTypes(),
      operands, prototype->getRawDictionaryAttrs(),
      prototype->getPropertiesStorage(), /*successors=*/{}, /*numRegions=*/0));
}

void ResidualBuilder::erase(Operation *op) {
  --size;
  op->erase();
}

Value ResidualBuilder::materialize(PartialValue value, Location loc) {
  if (auto residual = dyn_cast<Value>(value))
    return residual;
  auto attribute = cast<TypedAttr>(cast<Attribute>(value));
  Value &constant = constants[attribute];
  if (!constant) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&constantBlock);
    constant = arith::ConstantOp::create(builder, loc, attribute);
  }
  return constant;
}

SmallVector<Value> ResidualBuilder::materialize(ArrayRef<PartialValue> values,
                                                Location loc) {
  SmallVector<Value> residuals;
  for (PartialValue value : values)
    residuals.push_back(materialize(value, loc));
  return residuals;
}

void ResidualBuilder::explain(Operation *op, const Twine &reason) {
  if (explains)
    op->setDiscardableAttr(explanationName, builder.getStringAttr(reason));
}

//===----------------------------------------------------------------------===//
// Folding
//===----------------------------------------------------------------------===//

PartialValues ResidualBuilder::emit(Operation *prototype,
                                    ArrayRef<PartialValue> operands) {
  PartialValues results;
  if (llvm::all_of(operands, llvm::IsaPred<Attribute>) &&
      foldStatic(prototype, operands, results))
    return results;
  return simplify(
      appendLike(prototype, materialize(operands, prototype->getLoc())));
}

bool ResidualBuilder::foldStatic(Operation *prototype,
                                 ArrayRef<PartialValue> operands,
                                 PartialValues &results) {
  SmallVector<Attribute, 4> values;
  SmallVector<Value, 4> standIns;
  for (auto [position, operand] : llvm::enumerate(operands)) {
    Type type = getType(operand);
    Value &standIn = placeholders[{type, position}];
    if (!standIn)
      standIn = placeholderBlock.addArgument(type, prototype->getLoc());
    standIns.push_back(standIn);
    values.push_back(cast<Attribute>(operand));
  }

  // A folder may change its op, so it never sees the prototype.
  Operation *op = appendLike(prototype, standIns);
  bool folded = succeeded(op->fold(values, results)) && !results.empty();
  erase(op);
  if (!folded)
    return false;
  for (auto [result, type] : llvm::zip(results, prototype->getResultTypes())) {
    const Value *standIn = llvm::find(standIns, dyn_cast<Value>(result));
    if (standIn != standIns.end())
      result = operands[standIn - standIns.begin()];
    if (!isa<Attribute>(result) ||
        !isStaticScalar(cast<Attribute>(result), type))
      return false;
  }
  return true;
}

/// Gives `value`, which `result` folded to, or null if no op can hold it.
PartialValue ResidualBuilder::adoptConstant(Attribute value, OpResult result) {
  if (isStaticScalar(value, result.getType()))
    return value;
  Operation *constant = result.getOwner()->getDialect()->materializeConstant(
      builder, value, result.getType(), result.getLoc());
  if (!constant)
    return {};
  ++size;
  PartialValue adopted = toPartialValue(constant->getResult(0));
  if (isa<Value>(adopted))
    return number(constant).front();
  erase(constant);
  return adopted;
}

bool ResidualBuilder::fold(Operation *op, PartialValues &results) {
  // An op that was changed in place, say by commuting it, may fold further.
  constexpr unsigned maxFoldsInPlace = 4;
  for (unsigned i = 0; i < maxFoldsInPlace && results.empty(); ++i)
    if (failed(op->fold(results)))
      return false;
  for (auto [folded, result] : llvm::zip(results, op->getResults())) {
    if (auto value = dyn_cast<Value>(folded))
      folded = value.getDefiningOp() == op ? nullptr : toPartialValue(value);
    else
      folded = adoptConstant(cast<Attribute>(folded), result);
    if (!folded)
      return false;
  }
  return !results.empty();
}

PartialValues ResidualBuilder::simplify(Operation *op) {
  PartialValues results;
  if (!fold(op, results)) {
    PartialValue simpler = applyIdentities(op, *this);
    if (!simpler)
      return number(op);
    results = {simpler};
  }
  erase(op);
  return results;
}

//===----------------------------------------------------------------------===//
// Value numbering
//===----------------------------------------------------------------------===//

unsigned ResidualBuilder::Equivalence::getHashValue(Operation *op) {
  return OperationEquivalence::computeHash(
      op, OperationEquivalence::directHashValue,
      OperationEquivalence::ignoreHashValue,
      OperationEquivalence::IgnoreLocations);
}

bool ResidualBuilder::Equivalence::isEqual(Operation *lhs, Operation *rhs) {
  auto isOp = [](Operation *op) {
    return op != getEmptyKey() && op != getTombstoneKey();
  };
  return lhs == rhs || (isOp(lhs) && isOp(rhs) &&
                        OperationEquivalence::isEquivalentTo(
                            lhs, rhs, OperationEquivalence::IgnoreLocations));
}

PartialValues ResidualBuilder::number(Operation *op) {
  auto [equal, isNew] = available.insert(op);
  if (isNew)
    numbered.push_back(op);
  else
    erase(op);
  return PartialValues((*equal)->getResults());
}

void ResidualBuilder::dropNumbers(size_t count) {
  for (Operation *op : llvm::drop_begin(numbered, count))
    available.erase(op);
  numbered.resize(count);
}

ResidualBuilder::Mark ResidualBuilder::getMark() const {
  Block *block = builder.getInsertionBlock();
  return {block->empty() ? nullptr : &block->back(), numbered.size(), size};
}

void ResidualBuilder::rollback(const Mark &mark) {
  dropNumbers(mark.numbered);
  while (getMark().last != mark.last)
    builder.getInsertionBlock()->back().erase();
  size = mark.size;
}

ResidualBuilder::Scope::Scope(ResidualBuilder &builder, Block &block)
    : residual(builder), outer(builder.builder.getInsertionBlock()),
      numbered(builder.numbered.size()) {
  residual.builder.setInsertionPointToEnd(&block);
}

ResidualBuilder::Scope::~Scope() {
  residual.dropNumbers(numbered);
  residual.builder.setInsertionPointToEnd(outer);
}
