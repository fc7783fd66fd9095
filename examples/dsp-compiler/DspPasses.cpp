//===- DspPasses.cpp - A fabric, a back end and a pipeline ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Dsp.h"

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Passes/Entry/Passes.h"
#include "espalier/Passes/Fit/Passes.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "espalier/Passes/Regions/Passes.h"
#include "espalier/Passes/Separate/Passes.h"
#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace espalier;

namespace {
template <typename Derived>
struct DspPass : PassWrapper<Derived, OperationPass<ModuleOp>> {
  void getDependentDialects(DialectRegistry &registry) const final {
    registry.insert<dsp::DspDialect>();
  }
};

/// Nine tiles of twelve words, one of them broken. The costs only start the
/// search, since fitting measures the real code.
struct UseTiles : DspPass<UseTiles> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UseTiles)

  void runOnOperation() final {
    spatial::setFabric(getOperation(), cast<spatial::FabricAttr>(parseAttribute(
                                           R"(#spatial.fabric<
                               rows = 3, columns = 3, capacity = 12,
                               dead = [#spatial.coord<0, 0>],
                               costs = {default = 1.0, dsp.power = 4.0}>)",
                                           &getContext())));
  }
};

/// The back end. A product takes a word of waiting, which the costs above do
/// not know.
struct Encode : DspPass<Encode> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Encode)

  StringRef getArgument() const final { return "dsp-encode"; }

  void runOnOperation() final {
    getOperation().walk([](spatial::NetworkOp network) {
      OpBuilder builder(network);
      for (auto core : network.getOps<spatial::CoreOp>()) {
        SmallVector<StringRef> code;
        core.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
          code.push_back(op->getName().stripDialect());
          if (isa<arith::MulIOp>(op))
            code.push_back("wait");
        });
        dsp::TileOp::create(builder, core.getLoc(), core.getCoord()->getRow(),
                            core.getCoord()->getColumn(),
                            builder.getStrArrayAttr(code));
      }
      network.erase();
    });
  }
};

/// Runs the module, at any stage before encoding, and prints its output.
struct Run : DspPass<Run> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Run)

  Run() = default;
  Run(const Run &other) : DspPass(other) {}

  StringRef getArgument() const final { return "dsp-run"; }

  void runOnOperation() final {
    FailureOr<std::string> output =
        interpreter::interpret(getOperation(), input);
    if (failed(output))
      return signalPassFailure();
    llvm::outs() << *output;
  }

  Option<std::string> input{*this, "input"};
};
} // namespace

static void buildMapping(OpPassManager &pm) {
  FitOptions fit;
  OpPassManager &backEnd =
      fit.backEnd.emplace_back(ModuleOp::getOperationName());
  backEnd.addPass(createSeparate());
  backEnd.addPass(std::make_unique<Encode>());

  pm.addPass(std::make_unique<UseTiles>());
  pm.addPass(createLowerEntry());
  pm.addPass(createPartialEvaluate());
  pm.addPass(createFormRegions());
  pm.addPass(createFit(fit));
  pm.addPass(createSeparate());
}

void dsp::registerPasses() {
  PassRegistration<Encode>();
  PassRegistration<Run>();
  PassPipelineRegistration<>("dsp-map", "Spreads a program over the tiles",
                             buildMapping);
}
