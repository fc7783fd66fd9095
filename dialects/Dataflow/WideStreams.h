//===- WideStreams.h - Numbers that cross as limbs --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_DATAFLOW_WIDESTREAMS_H
#define ESPALIER_DIALECTS_DATAFLOW_WIDESTREAMS_H

#include "mlir/IR/BuiltinOps.h"

namespace espalier::dataflow {

/// The widths of the numbers of a module that reads or writes them as limbs
/// (see host::limbBits), or 0 for a stream that has a number in each word.
struct WideStreams {
  unsigned inputBits = 0;
  unsigned outputBits = 0;

  /// Reads the attributes `dataflow.input_bits` and `dataflow.output_bits`.
  /// Failure comes with a diagnostic.
  static mlir::FailureOr<WideStreams> get(mlir::ModuleOp module);
  /// Sets those attributes that are not 0.
  void attachTo(mlir::ModuleOp module) const;
};

} // namespace espalier::dataflow

#endif // ESPALIER_DIALECTS_DATAFLOW_WIDESTREAMS_H
