//===- F18AProgram.h - Between f18a ops and ga144::Program ------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A Program says where its items came from with an Origin. Here that is an
// index into a table of locations, so a pass can take a node apart, rework the
// items and build it again without losing any.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_F18A_F18APROGRAM_H
#define ESPALIER_DIALECTS_F18A_F18APROGRAM_H

#include "dialects/TargetErrors.h"
#include "espalier/Dialect/F18A/F18AOps.h"
#include "target/GA144/Program.h"

namespace espalier::f18a {

/// Reads valid ops, and appends their locations to `origins`.
ga144::NodeProgram toProgram(NodeOp node,
                             llvm::SmallVectorImpl<mlir::Location> &origins);
ga144::Program toProgram(ChipOp chip,
                         llvm::SmallVectorImpl<mlir::Location> &origins);

/// Builds ops. Whatever has no origin gets the location of the op around it, or
/// `loc`. Labels that share a name, or have none, are renamed.
NodeOp buildNode(mlir::OpBuilder &builder, mlir::Location loc,
                 const ga144::NodeProgram &program,
                 llvm::ArrayRef<mlir::Location> origins);
ChipOp buildChip(mlir::OpBuilder &builder, mlir::Location loc,
                 const ga144::Program &program,
                 llvm::ArrayRef<mlir::Location> origins);

/// Gives `node` the items and the initial registers of `program`.
void replaceBody(NodeOp node, const ga144::NodeProgram &program,
                 llvm::ArrayRef<mlir::Location> origins);

} // namespace espalier::f18a

#endif // ESPALIER_DIALECTS_F18A_F18APROGRAM_H
