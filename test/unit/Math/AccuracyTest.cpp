//===- AccuracyTest.cpp - The math library against long double ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Passes/Math/Passes.h"
#include "espalier/Pipelines/Pipelines.h"
#include "mlir/Parser/Parser.h"
#include "gtest/gtest.h"

#include <cmath>

using namespace mlir;
using namespace espalier;

namespace {
using Wide = long double;

struct MathCase {
  const char *name;
  Wide (*unary)(Wide) = nullptr;
  Wide (*binary)(Wide, Wide) = nullptr;
  double maxUlps = 2;
};

class Arguments {
public:
  /// Spreads over all doubles, and favours where functions change their ways.
  double next() {
    switch (random() % 7) {
    case 0:
      return llvm::bit_cast<double>(random());
    case 1:
      return within(1);
    case 2:
      return within(30);
    case 3:
      return within(760);
    case 4:
      return std::ldexp(within(1), int(random() % 130) - 65);
    case 5:
      return 1 + std::ldexp(within(1), -int(random() % 54));
    default: {
      uint64_t turns = random() >> 34;
      return double((turns >> random() % 30) * std::acos(Wide(0)));
    }
    }
  }

  double within(double size) {
    return size * (double(random() >> 11) * 0x1p-52 - 1);
  }

private:
  std::mt19937_64 random{1};
};

struct Accuracy : testing::TestWithParam<MathCase> {};
} // namespace

/// The last is the double that lies closest to a multiple of pi/2.
static std::vector<double> getEdgeArguments() {
  using Limits = std::numeric_limits<double>;
  std::vector<double> edges;
  for (double x : {0.0,
                   0.5,
                   1.0,
                   2.0,
                   3.0,
                   27.2,
                   709.78,
                   710.4,
                   745.1,
                   1024.0,
                   1074.0,
                   0x1p20,
                   0x1p52 + 1,
                   1e-310,
                   Limits::denorm_min(),
                   Limits::min(),
                   Limits::max(),
                   Limits::infinity(),
                   Limits::quiet_NaN(),
                   0x1.6ac5b262ca1ffp+849})
    llvm::append_values(edges, x, -x);
  return edges;
}

static Wide countUlps(double actual, Wide exact) {
  if (std::isnan(actual) || std::isnan(exact))
    return std::isnan(actual) == std::isnan(exact) ? 0 : HUGE_VALL;
  if (std::signbit(actual) != std::signbit(exact))
    return HUGE_VALL;
  if (actual == double(exact))
    return 0;
  return std::fabs(actual - exact) /
         std::ldexp(Wide(1), std::max(std::ilogb(exact), -1022) - 52);
}

/// Expands `math.NAME` and interprets it on each pair.
static std::string runExpanded(const MathCase &test,
                               ArrayRef<std::pair<double, double>> pairs) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  std::string source =
      llvm::formatv(R"(func.func @main() {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant {0} : index
      scf.for %i = %c0 to %n step %c1 {{
        %x = dataflow.read : f64
        %y = dataflow.read : f64
        %r = math.{1} {2} : f64
        dataflow.write %r : f64
      }
      return
    })",
                    pairs.size(), test.name, test.unary ? "%x" : "%x, %y");
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, &context);
  PassManager pm(&context);
  pm.addPass(createExpandMath());
  EXPECT_TRUE(succeeded(pm.run(*module)));
  module->walk([&](Operation *op) {
    EXPECT_NE(op->getName().stripDialect(), test.name);
  });

  std::string input;
  llvm::raw_string_ostream os(input);
  host::OutputStream numbers(os);
  for (auto [x, y] : pairs) {
    numbers.writeFloat(APFloat(x));
    numbers.writeFloat(APFloat(y));
  }
  return interpreter::interpret(*module, input).value_or("");
}

TEST_P(Accuracy, IsWithinItsBound) {
  if (std::numeric_limits<Wide>::digits < 64)
    GTEST_SKIP() << "long double is too narrow to be a reference";
  const MathCase &test = GetParam();
  std::vector<std::pair<double, double>> pairs;
  for (double x : getEdgeArguments())
    for (double y : test.unary ? std::vector{0.0} : getEdgeArguments())
      pairs.emplace_back(x, y);
  Arguments arguments;
  for (unsigned i = 0; i < 3000; ++i) {
    // Every other power lies within the range of a double.
    double x = arguments.next();
    pairs.emplace_back(x, i % 2
                              ? arguments.next()
                              : arguments.within(745) / std::log(std::fabs(x)));
  }

  std::string printed = runExpanded(test, pairs);
  ASSERT_EQ(StringRef(printed).count('\n'), pairs.size());
  char *next = printed.data();
  for (auto [x, y] : pairs) {
    double actual = std::strtod(next, &next);
    ASSERT_LE(countUlps(actual, test.unary ? test.unary(x) : test.binary(x, y)),
              test.maxUlps)
        << std::hexfloat << x << ", " << y << " gives " << actual;
  }
}

static const MathCase mathCases[] = {{"sin", sinl},
                                     {"cos", cosl},
                                     {"tan", tanl},
                                     {"asin", asinl},
                                     {"acos", acosl},
                                     {"atan", atanl},
                                     {"atan2", nullptr, atan2l},
                                     {"sinh", sinhl},
                                     {"cosh", coshl},
                                     {"tanh", tanhl},
                                     {"asinh", asinhl},
                                     {"acosh", acoshl},
                                     {"atanh", atanhl},
                                     {"exp", expl},
                                     {"exp2", exp2l},
                                     {"expm1", expm1l},
                                     {"log", logl},
                                     {"log2", log2l},
                                     {"log10", log10l},
                                     {"log1p", log1pl},
                                     {"powf", nullptr, powl},
                                     {"cbrt", cbrtl},
                                     {"erf", erfl},
                                     {"erfc", erfcl},
                                     {"floor", floorl, nullptr, 0},
                                     {"ceil", ceill, nullptr, 0},
                                     {"trunc", truncl, nullptr, 0},
                                     {"round", roundl, nullptr, 0}};

INSTANTIATE_TEST_SUITE_P(Math, Accuracy, testing::ValuesIn(mathCases),
                         [](const auto &info) {
                           return std::string(info.param.name);
                         });
