//===- UseGA144.cpp - The GA144 as a fabric -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Legalize/Passes.h"
#include "espalier/Target/GA144/ISA.h"

namespace espalier {
#define GEN_PASS_DEF_USEGA144
#include "espalier/Passes/Legalize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// Typical sizes in words, with the stack traffic around each op. They only
/// start the search: fitting corrects them by measurement.
static constexpr std::pair<llvm::StringLiteral, double> typicalSizes[] = {
    {"default", 0.75},
    {"arith.constant", 1.0},
    {"arith.index_cast", 0.0},
    {"arith.ori", 1.25},
    {"arith.subi", 1.25},
    {"arith.shli", 1.0},
    {"arith.shrsi", 1.0},
    {"arith.shrui", 2.5},
    {"arith.select", 2.5},
    {"arith.muli", 2.0},
    {"arith.muli.shared", 3.0},
    {"arith.mulsi_extended", 2.0},
    {"arith.mulsi_extended.shared", 8.0},
    {"arith.mului_extended", 2.0},
    {"arith.mului_extended.shared", 8.0},
    {"arith.divsi", 2.0},
    {"arith.divsi.shared", 20.0},
    {"arith.remsi", 2.0},
    {"arith.remsi.shared", 20.0},
    {"arith.divui", 2.0},
    {"arith.divui.shared", 12.0},
    {"arith.remui", 2.0},
    {"arith.remui.shared", 12.0},
    {"dataflow.assume", 0.0},
    {"dataflow.mul_shift", 2.0},
    {"dataflow.mul_shift.shared", 6.0},
    {"dataflow.read", 1.0},
    {"dataflow.write", 1.0},
    {"f18a.delay", 2.0},
    {"f18a.invoke", 2.0},
    {"f18a.read_analog", 7.0},
    {"f18a.read_pin", 2.0},
    {"f18a.sync", 0.0},
    {"memref.load", 2.0},
    {"memref.store", 2.0},
    {"scf.for", 3.0},
    {"scf.if", 2.5},
    {"scf.while", 2.5},
    // For each value that a loop carries or a branch gives.
    {"scf.yield", 1.5},
    {"spatial.bank", 2.5},
    {"spatial.call", 1.0},
    {"spatial.get", 1.75},
    {"spatial.poll", 16.0},
    {"spatial.put", 1.75},
    {"spatial.receive", 1.75},
    {"spatial.send", 1.75},
    {"spatial.sync", 0.0},
};

namespace {
struct UseGA144Pass : espalier::impl::UseGA144Base<UseGA144Pass> {
  using Base::Base;

  /// The cores outside the part of the chip that is offered.
  ArrayAttr getDeadCores() {
    SmallVector<Attribute> dead;
    for (unsigned row : llvm::seq<unsigned>(ga144::numRows))
      for (unsigned column : llvm::seq<unsigned>(ga144::numColumns))
        if (row >= rows || column >= columns ||
            (serial && ga144::NodeId(row, column) == ga144::serialNode))
          dead.push_back(spatial::CoordAttr::get(&getContext(), row, column));
    return dead.empty() ? nullptr : ArrayAttr::get(&getContext(), dead);
  }

  spatial::CoordAttr getStreamCore(ga144::HostPort end) {
    return serial ? spatial::CoordAttr::get(&getContext(), end.node.row,
                                            end.node.column)
                  : nullptr;
  }

  void runOnOperation() final {
    if (spatial::getFabric(getOperation()))
      return;
    if (rows == 0 || columns == 0 || capacity == 0) {
      emitError(getOperation().getLoc(),
                "rows, columns and capacity must be positive");
      return signalPassFailure();
    }
    if (serial && (rows <= unsigned(ga144::serialNode.row) ||
                   columns <= unsigned(ga144::serialNode.column))) {
      emitError(getOperation().getLoc(),
                "the rows and columns must include node 708, for the serial "
                "driver");
      return signalPassFailure();
    }
    Builder builder(&getContext());
    NamedAttrList costs;
    for (auto [name, words] : typicalSizes)
      costs.append(name, builder.getF64FloatAttr(words));
    spatial::setFabric(getOperation(),
                       builder.getAttr<spatial::FabricAttr>(
                           ga144::numRows, ga144::numColumns,
                           std::min<unsigned>(capacity, ga144::ramWords),
                           /*torus=*/false, getDeadCores(),
                           costs.getDictionary(&getContext()),
                           getStreamCore(ga144::serialInput),
                           getStreamCore(ga144::serialOutput)));
  }
};
} // namespace
