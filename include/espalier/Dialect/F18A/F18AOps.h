//===- F18AOps.h - The f18a dialect -----------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_F18A_F18AOPS_H
#define ESPALIER_DIALECT_F18A_F18AOPS_H

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Target/GA144/ISA.h"

#include "espalier/Dialect/F18A/F18ADialect.h.inc"
#include "espalier/Dialect/F18A/F18AInterfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "espalier/Dialect/F18A/F18AAttrs.h.inc"

#define GET_OP_CLASSES
#include "espalier/Dialect/F18A/F18AOps.h.inc"

#endif // ESPALIER_DIALECT_F18A_F18AOPS_H
