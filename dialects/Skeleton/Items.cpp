//===- Items.cpp - The types of items -------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Skeleton/SkeletonOps.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

static bool canTravel(Type type) {
  if (auto array = dyn_cast<MemRefType>(type))
    return array.getLayout().isIdentity() && !array.getMemorySpace() &&
           array.getElementType().isSignlessIntOrIndexOrFloat();
  return type.isSignlessIntOrIndexOrFloat();
}

/// The types that a function will have once its tensors are arrays.
static Item bufferize(TypeRange types) {
  return llvm::map_to_vector<4>(types, [](Type type) -> Type {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || !MemRefType::isValidElementType(tensor.getElementType()))
      return type;
    return MemRefType::get(tensor.getShape(), tensor.getElementType());
  });
}

/// A parameter may leave open a size that the argument fixes.
static bool accepts(Type parameter, Type argument) {
  auto wanted = dyn_cast<MemRefType>(parameter);
  auto given = dyn_cast<MemRefType>(argument);
  if (!wanted || !given)
    return parameter == argument;
  return wanted.getElementType() == given.getElementType() &&
         llvm::equal(wanted.getShape(), given.getShape(),
                     [](int64_t open, int64_t size) {
                       return ShapedType::isDynamic(open) || open == size;
                     });
}

/// Checks that `op` can call `name` on its `with` operands and then `rest`, and
/// returns the types of the results.
static FailureOr<Item> checkCall(Operation *op, FlatSymbolRefAttr name,
                                 ValueRange with, TypeRange rest,
                                 SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, name);
  if (!callee)
    return op->emitOpError() << "names " << name << ", which is not a function";
  Item arguments(with.getTypes());
  llvm::append_range(arguments, rest);
  Item parameters = bufferize(callee.getArgumentTypes());
  Item results = bufferize(callee.getResultTypes());
  for (ArrayRef<Type> types : {arguments, parameters, results})
    if (const Type *type = llvm::find_if_not(types, canTravel);
        type != types.end())
      return op->emitOpError()
             << "cannot pass " << *type << " to or from " << name
             << ": only numbers and plain memrefs of them travel";
  if (llvm::equal(parameters, arguments, accepts))
    return results;
  InFlightDiagnostic diag = op->emitOpError()
                            << "gives (" << arguments << ") to " << name;
  diag.attachNote(callee.getLoc())
      << name << " takes (" << callee.getArgumentTypes() << ")";
  return diag;
}

static FailureOr<Item> pass(SeqOp op, const Item &item,
                            SymbolTableCollection &symbols) {
  Item state(op.getState().getTypes());
  Item arguments = state;
  arguments.append(item);
  FailureOr<Item> results =
      checkCall(op, op.getCalleeAttr(), op.getWith(), arguments, symbols);
  if (failed(results))
    return failure();
  if (op.getSource())
    state.push_back(IntegerType::get(op.getContext(), 1));
  if (ArrayRef(*results).take_front(state.size()).equals(state))
    return Item(ArrayRef(*results).drop_front(state.size()));
  return op.emitOpError() << "needs the results of " << op.getCalleeAttr()
                          << " to begin with (" << state << "): the next state"
                          << (op.getSource() ? ", and whether there is an item"
                                             : "");
}

/// The length of the arrays that make up `item`, which may be dynamic.
static FailureOr<int64_t> getLength(Operation *op, const Item &item) {
  std::optional<int64_t> length;
  for (Type type : item) {
    auto array = dyn_cast<MemRefType>(type);
    if (!array || array.getRank() == 0 ||
        length.value_or(array.getDimSize(0)) != array.getDimSize(0)) {
      length.reset();
      break;
    }
    length = array.getDimSize(0);
  }
  if (length)
    return *length;
  return op->emitOpError() << "needs arrays of one length, but gets (" << item
                           << ")";
}

static FailureOr<Item> pass(MapOp op, const Item &item,
                            SymbolTableCollection &symbols) {
  FailureOr<int64_t> length = getLength(op, item);
  if (failed(length))
    return failure();
  FailureOr<Item> result =
      getResultItem(getWorker(op), getElements(item), symbols);
  if (failed(result))
    return failure();
  for (Type &type : *result) {
    SmallVector<int64_t> shape = {*length};
    if (auto row = dyn_cast<MemRefType>(type)) {
      if (!row.hasStaticShape())
        return op.emitOpError()
               << "needs rows of a fixed size, but its body gives " << row;
      llvm::append_range(shape, row.getShape());
      type = row.getElementType();
    }
    type = MemRefType::get(shape, type);
  }
  return result;
}

static FailureOr<Item> pass(ReduceOp op, const Item &item,
                            SymbolTableCollection &symbols) {
  if (failed(getLength(op, item)))
    return failure();
  Item element(op.getInit().getTypes());
  if (getElements(item) != element)
    return op.emitOpError()
           << "starts from (" << element << "), but gets (" << item << ")";
  Item pair = element;
  pair.append(element);
  FailureOr<Item> results =
      checkCall(op, op.getCalleeAttr(), op.getWith(), pair, symbols);
  if (failed(results))
    return failure();
  if (*results == element)
    return element;
  return op.emitOpError() << "needs " << op.getCalleeAttr() << " to give ("
                          << element << "), but it gives (" << *results << ")";
}

static FailureOr<Item> pass(FarmOp op, const Item &item,
                            SymbolTableCollection &symbols) {
  return getResultItem(getWorker(op), item, symbols);
}

FailureOr<Item> skeleton::getResultItem(ArrayRef<Operation *> lane, Item item,
                                        SymbolTableCollection &symbols) {
  for (Operation *step : lane) {
    FailureOr<Item> next =
        TypeSwitch<Operation *, FailureOr<Item>>(step)
            .Case<SeqOp, FarmOp, MapOp, ReduceOp>(
                [&](auto op) { return pass(op, item, symbols); });
    if (failed(next))
      return failure();
    item = std::move(*next);
  }
  return item;
}

Item skeleton::getElements(TypeRange arrays) {
  return llvm::map_to_vector<4>(arrays, [](Type type) -> Type {
    auto array = cast<MemRefType>(type);
    if (array.getRank() == 1)
      return array.getElementType();
    return array.clone(array.getShape().drop_front());
  });
}
