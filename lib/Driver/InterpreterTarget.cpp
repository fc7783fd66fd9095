//===- InterpreterTarget.cpp - Runs IR as it stands -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "espalier/Pipelines/Input.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

namespace {
class InterpreterTarget final : public Target {
public:
  using Target::Target;

  LogicalResult buildPipeline(OpPassManager &pm, ModuleOp source) override {
    buildInterpreterPipeline(pm, source);
    return success();
  }

  LogicalResult load(ModuleOp loaded) override {
    module = loaded;
    return success();
  }

  LogicalResult run(host::InputStream &input,
                    host::OutputStream &output) override {
    return interpreter::interpret(module, input, output, options.limits);
  }

private:
  ModuleOp module;
};
} // namespace

const TargetInfo driver::interpreterTarget = {
    "interpreter", {}, "", createTarget<InterpreterTarget>};
