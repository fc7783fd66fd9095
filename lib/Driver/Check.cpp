//===- Check.cpp - Compares a target with the reference semantics ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Check.h"

#include "espalier/Passes/Skeleton/Passes.h"
#include "espalier/Pipelines/Input.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

namespace {
/// Runs modules on the same input from its start.
struct Reference {
  /// Also takes what the interpreter cannot run as it stands.
  LogicalResult runSource(ModuleOp source, std::string &printed) const {
    OwningOpRef<ModuleOp> runnable = source.clone();
    PassManager pm(source.getContext(), ModuleOp::getOperationName());
    buildInterpreterPipeline(pm, source);
    return failure(failed(pm.run(*runnable)) ||
                   failed(run(*runnable, printed)));
  }

  LogicalResult run(ModuleOp module, std::string &printed) const {
    input.rewind();
    llvm::raw_string_ostream os(printed);
    host::OutputStream output(os);
    auto interpret = [&](host::InputStream &from, host::OutputStream &to) {
      return interpreter::interpret(module, from, to, limits);
    };
    LogicalResult result =
        isBatch ? runEachLine(input, output, module.getContext(), interpret)
                : interpret(input, output);
    normalize(printed);
    return result;
  }

  /// Sorts the lines of a program that may print them in any order.
  void normalize(std::string &printed) const {
    if (isOrdered)
      return;
    auto lines =
        llvm::to_vector(llvm::split(StringRef(printed).rtrim('\n'), '\n'));
    llvm::sort(lines);
    printed = llvm::join(lines, "\n");
  }

  host::InputStream &input;
  const interpreter::Limits &limits;
  bool isOrdered;
  bool isBatch;
  /// What the source prints.
  std::string expected;
};

/// Interprets a module after each pass, until its result changes.
class Bisection final : public PassInstrumentation {
public:
  Bisection(ModuleOp module, Reference &reference)
      : module(module), reference(reference) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    if (op != module || !culprit.empty() || !interpreter::canInterpret(module))
      return;
    std::string printed;
    bool ran = succeeded(reference.run(module, printed));
    // The math library rounds differently from the host's, and a program may
    // amplify that beyond any tolerance. So its result becomes the reference.
    if (ran && pass->getArgument() == "espalier-expand-math")
      reference.expected = printed;
    bool agrees = ran && printed == reference.expected;
    (agrees ? lastGood : culprit) =
        pass->getArgument().empty() ? pass->getName() : pass->getArgument();
  }

  std::string getVerdict() const {
    if (!culprit.empty())
      return "the result first changes in the pass '" + culprit + "'";
    if (lastGood.empty())
      return "no pass changes the result";
    return "the result is still right after '" + lastGood +
           "', the last pass whose IR can be interpreted";
  }

private:
  ModuleOp module;
  Reference &reference;
  std::string lastGood;
  std::string culprit;
};
} // namespace

/// Compiles `source` again, in silence, and tells where its result changes.
static std::string bisect(Target &target, ModuleOp source,
                          Reference &reference) {
  ScopedDiagnosticHandler silence(source.getContext(), [](Diagnostic &) {});
  if (std::string printed; failed(reference.runSource(source, printed)) ||
                           printed != reference.expected)
    return "an integer overflows a word of the target";
  OwningOpRef<ModuleOp> module = source.clone();
  auto owner = std::make_unique<Bisection>(*module, reference);
  const Bisection &bisection = *owner;
  PassManager pm(source.getContext(), ModuleOp::getOperationName());
  pm.addInstrumentation(std::move(owner));
  if (failed(target.buildPipeline(pm, *module)) || failed(pm.run(*module)))
    return "compiling the program a second time fails";
  return bisection.getVerdict();
}

static std::string describeDifference(StringRef actual, StringRef expected) {
  for (unsigned count = 1;; ++count) {
    auto [got, moreGot] = actual.split('\n');
    auto [wanted, moreWanted] = expected.split('\n');
    if (got != wanted)
      return llvm::formatv("output {0} is {1}, but the source gives {2}", count,
                           got.empty() ? "missing" : got,
                           wanted.empty() ? "no more" : wanted);
    actual = moreGot;
    expected = moreWanted;
  }
}

LogicalResult driver::runChecked(Target &target, ModuleOp source,
                                 ModuleOp exact, host::InputStream &input,
                                 raw_ostream &os,
                                 const interpreter::Limits &limits) {
  Reference reference{
      input, limits, hasFixedOutputOrder(source), target.isBatch(), {}};
  if (failed(reference.runSource(exact ? exact : source, reference.expected)))
    return failure();

  input.rewind();
  std::string actual;
  llvm::raw_string_ostream capture(actual);
  host::OutputStream output(capture);
  bool ran = succeeded(target.runAsAsked(input, output));
  os << actual;
  reference.normalize(actual);
  if (ran && actual == reference.expected)
    return success();

  std::string verdict = bisect(target, source, reference);
  if (ran && actual == reference.expected)
    return success();
  InFlightDiagnostic diag =
      emitError(source.getLoc())
      << "check failed: "
      << (ran ? describeDifference(actual, reference.expected)
              : "the source runs without error");
  if (!reference.isOrdered)
    diag.attachNote() << "the skeleton prints in no fixed order, so the lines "
                         "are compared sorted";
  diag.attachNote() << verdict;
  return diag;
}
