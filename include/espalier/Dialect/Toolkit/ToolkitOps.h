//===- ToolkitOps.h - The toolkit dialect -----------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_TOOLKIT_TOOLKITOPS_H
#define ESPALIER_DIALECT_TOOLKIT_TOOLKITOPS_H

#include "espalier/Target/Toolkit/Field.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"

#include "espalier/Dialect/Toolkit/ToolkitDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "espalier/Dialect/Toolkit/ToolkitAttrs.h.inc"

#define GET_OP_CLASSES
#include "espalier/Dialect/Toolkit/ToolkitOps.h.inc"

#endif // ESPALIER_DIALECT_TOOLKIT_TOOLKITOPS_H
