//===- Signature.cpp - How C sees a compiled function ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Entry/Signature.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace espalier;

static constexpr StringLiteral signatureAttrName = "espalier.signature";

void Signature::attachTo(ModuleOp module) const {
  Builder builder(module);
  SmallVector<Attribute> list;
  for (auto [type, isRead, isWritten] : parameters)
    list.push_back(builder.getDictionaryAttr(
        {{"type", TypeAttr::get(type)},
         {"read", builder.getBoolAttr(isRead)},
         {"written", builder.getBoolAttr(isWritten)}}));
  module->setAttr(signatureAttrName,
                  builder.getDictionaryAttr(
                      {{"name", builder.getStringAttr(name)},
                       {"column_major", builder.getBoolAttr(isColumnMajor)},
                       {"parameters", builder.getArrayAttr(list)}}));
}

Signature Signature::get(ModuleOp module) {
  auto fields = module->getAttrOfType<DictionaryAttr>(signatureAttrName);
  Signature signature = {fields.getAs<StringAttr>("name").str(),
                         fields.getAs<BoolAttr>("column_major").getValue()};
  for (auto parameter :
       fields.getAs<ArrayAttr>("parameters").getAsRange<DictionaryAttr>())
    signature.parameters.push_back(
        {cast<MemRefType>(parameter.getAs<TypeAttr>("type").getValue()),
         parameter.getAs<BoolAttr>("read").getValue(),
         parameter.getAs<BoolAttr>("written").getValue()});
  return signature;
}
