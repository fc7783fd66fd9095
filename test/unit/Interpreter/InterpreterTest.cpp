//===- InterpreterTest.cpp - Tests of the interpreter's API ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Interpreter/Interpreter.h"

#include "espalier/Dialect/Interpreter/Interfaces.h"
#include "espalier/Pipelines/Pipelines.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Parser/Parser.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;

static constexpr StringLiteral doubling = R"(
  func.func @main(%x: index) -> index {
    %y = index.add %x, %x
    return %y : index
  })";

/// Returns what `source` prints, or its error.
static std::string run(DialectRegistry &registry, StringRef source,
                       StringRef input) {
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  std::string error;
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diag) { error = diag.str(); });
  auto module = parseSourceString<ModuleOp>(source, &context);
  if (!module)
    return error;
  FailureOr<std::string> printed = interpret(*module, input);
  return printed.value_or(error);
}

TEST(Interpreter, NamesAnOpWithoutSemantics) {
  DialectRegistry registry;
  EXPECT_EQ(run(registry, doubling, "21"),
            "the interpreter cannot run 'index.add'");
}

TEST(Interpreter, IsExtendedFromOutside) {
  DialectRegistry registry;
  registry.addExtension(+[](MLIRContext *context, index::IndexDialect *) {
    define<index::AddOp>(context, [](index::AddOp op, Translator &translator) {
      translator.emit([in = translator.getSlots(op.getOperands()),
                       out = translator.getSlot(op)](Process &process) {
        process[out].set(process[in[0]].bits + process[in[1]].bits);
      });
    });
  });
  EXPECT_EQ(run(registry, doubling, "21"), "42\n");
}
