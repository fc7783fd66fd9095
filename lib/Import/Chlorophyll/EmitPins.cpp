//===- EmitPins.cpp - Ops for pins, delays and assembly -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "espalier/Dialect/F18A/F18AOps.h"

using namespace mlir;

namespace espalier::chlorophyll {

Emitter::Words Emitter::emitPinCall(const Expr &expr) {
  builder.getContext()->loadDialect<f18a::F18ADialect>();
  unsigned node = expr.node.getNumber();
  Type word = builder.getWordType();
  Words operands = emitTuple(expr);
  switch (expr.kind) {
  case Expr::Kind::ReadPin:
    return {f18a::ReadPinOp::create(builder, word, node, expr.value)};
  case Expr::Kind::ReadAnalog:
    return {f18a::ReadAnalogOp::create(builder, word, node)};
  case Expr::Kind::AwaitPin:
    f18a::AwaitPinOp::create(builder, node);
    return {};
  case Expr::Kind::SetIo:
    f18a::SetIoOp::create(builder, node, operands.front());
    return {};
  default:
    OpBuilder::InsertionGuard guard(builder);
    for (Value times : llvm::reverse(llvm::drop_begin(operands)))
      enterLoop(builder.createWord(0), times, /*isUnsigned=*/false);
    f18a::DelayOp::create(builder, node, operands.front(), expr.value);
    return {};
  }
}

void Emitter::emitInvocation(const Function &source) {
  builder.getContext()->loadDialect<f18a::F18ADialect>();
  Words arguments;
  for (const Variable *parameter : source.parameters)
    arguments.append(load(getAddresses(*parameter)));
  auto call = f18a::InvokeOp::create(
      builder,
      SmallVector<Type>(source.result->type.width, builder.getWordType()),
      source.assembly->word, source.assembly->text,
      builder.getStringAttr(source.assembly->file), arguments);
  store(getAddresses(*source.result),
        Words(call.result_begin(), call.result_end()));
}

} // namespace espalier::chlorophyll
