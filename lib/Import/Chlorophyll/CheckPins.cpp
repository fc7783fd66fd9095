//===- CheckPins.cpp - The pin and delay built-ins ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include "target/GA144/Pins.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace mlir;

namespace espalier::chlorophyll {

/// A turn of `. . unext` takes the same time, within 3%, by the data book and
/// in published measurements. For a bare `unext` the two are 20% apart.
static constexpr int64_t timedLoopNops = 2;
static constexpr double timedLoopNanoseconds =
    double(timedLoopNops * getTicks(ga144::Opcode::Nop) +
           getTicks(ga144::Opcode::MicroNext)) /
    ga144::ticksPerNanosecond;

static constexpr double lowestVolts = 0.5, highestVolts = 2.5;

/// How many times longer an opcode takes than at the nominal supply, by the
/// original compiler's fit.
static double getSlowdown(double volts) {
  auto fit = [](double v) {
    return 8.1287 - 9.4878 * v + 4.2904 * v * v - 0.6775 * v * v * v;
  };
  return fit(volts) / fit(ga144::supplyVolts);
}

ExprPtr Checker::checkPinCall(const ast::Expr &source) {
  if (source.operands.empty()) {
    error(source.loc) << "'" << source.text << "' needs a node's number first";
    return nullptr;
  }
  FailureOr<int64_t> number = checkConstant(*source.operands[0], "a node");
  if (failed(number))
    return nullptr;
  FailureOr<ga144::NodeId> node = checkNode({source.operands[0]->loc, *number});
  if (failed(node))
    return nullptr;

  ExprPtr call = makeExpr(Expr::Kind::SetIo, source.loc, DataType::getVoid());
  call->node = *node;
  LogicalResult result = failure();
  if (source.text.starts_with("delay_"))
    result = checkDelay(source, *call);
  else if (source.text == "analog_read" && !ga144::isAnalog(*node))
    error(source.operands[0]->loc)
        << "node " << node->str()
        << " is not analog; those are 117, 617, 709, 713 and 717";
  else if (!ga144::getWakePin(*node))
    error(source.operands[0]->loc)
        << "node " << node->str()
        << " has no general-purpose pins; these have: 008, 100, 200, 300, 500, "
           "600, 217, 317, 417, 517, 705, 708 and 715";
  else if (source.text == "set_io")
    result = checkSetIo(source, *call);
  else
    result = checkPinInput(source, *call);
  return succeeded(result) ? std::move(call) : nullptr;
}

LogicalResult Checker::checkPinInput(const ast::Expr &source, Expr &call) {
  call.kind = llvm::StringSwitch<Expr::Kind>(source.text)
                  .Case("digital_read", Expr::Kind::ReadPin)
                  .Case("analog_read", Expr::Kind::ReadAnalog)
                  .Default(Expr::Kind::AwaitPin);
  bool namesPin = call.kind == Expr::Kind::ReadPin;
  if (call.kind != Expr::Kind::AwaitPin)
    call.type = {};
  if (failed(checkArgumentCount({source.loc, source.text},
                                source.operands.size(), 1 + namesPin)))
    return failure();
  if (!namesPin)
    return success();

  FailureOr<int64_t> pin = checkConstant(*source.operands[1], "a pin");
  if (failed(pin))
    return failure();
  int64_t count = std::max(1U, ga144::getNumDigitalPins(call.node));
  if (*pin < 0 || *pin >= count)
    return error(source.operands[1]->loc)
           << "node " << call.node.str() << " has no pin " << *pin
           << "; it has " << count << ", counted from 0";
  call.value = *pin;
  return success();
}

/// `value op constant`, folded if it can be.
static ExprPtr applyConstant(ExprPtr value, Operator op, int64_t constant) {
  Location loc = value->loc;
  return Checker::makeBinary(loc, {}, op, std::move(value),
                             Checker::makeConstant(loc, {}, constant));
}

ExprPtr Checker::checkField(const ast::Expr &source, StringRef what,
                            int64_t mask) {
  ExprPtr value = checkInteger(source, what);
  if (value && value->getConstant().value_or(0) & ~mask)
    warning(source.loc) << what << " is from 0 to " << mask << ", so this is "
                        << (value->value & mask);
  return value ? applyConstant(std::move(value), Operator::And, mask) : nullptr;
}

LogicalResult Checker::checkSetIo(const ast::Expr &source, Expr &call) {
  bool isAnalog = ga144::isAnalog(call.node);
  size_t count = isAnalog ? 1 : ga144::getNumDigitalPins(call.node);
  ArrayRef<ast::ExprPtr> arguments = ArrayRef(source.operands).drop_front();
  if (arguments.size() != count && arguments.size() != count + 1)
    return error(source.loc)
           << "after node " << call.node.str() << ", 'set_io' takes " << count
           << (isAnalog     ? " level"
               : count == 1 ? " pin's state"
                            : " pins' states")
           << " and optionally what to wake on, but is given "
           << arguments.size();

  ExprPtr bits = makeConstant(
      source.loc, {}, isAnalog ? ga144::ioResetValue & ga144::dacMask : 0);
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    ExprPtr field = index == count ? checkField(*argument, "a wake level", 1)
                    : isAnalog
                        ? checkField(*argument, "a level", ga144::dacMask)
                        : checkField(*argument, "a pin's state", 3);
    if (!field)
      return failure();
    if (index == count)
      field = applyConstant(applyConstant(std::move(field), Operator::Xor, 1),
                            Operator::ShiftLeft,
                            llvm::Log2_32(ga144::wakeOnLowBit));
    else if (!isAnalog)
      field = applyConstant(
          std::move(field), Operator::ShiftLeft,
          ga144::Pin{call.node, ga144::Pin::Kind(index)}.getDriveShift());
    bits = makeBinary(source.loc, {}, Operator::Xor, std::move(bits),
                      std::move(field));
  }
  call.operands.push_back(std::move(bits));
  return success();
}

FailureOr<double> Checker::checkVolts(const ast::Expr &source) {
  const ast::Expr *literal = getLiteral(source);
  if (literal && literal->value >= lowestVolts &&
      literal->value <= highestVolts)
    return literal->value;
  return error(source.loc)
         << "the supply must be a number of volts from 0.5 to 2.5";
}

LogicalResult Checker::checkDelay(const ast::Expr &source, Expr &call) {
  call.kind = Expr::Kind::Delay;
  double unit = llvm::StringSwitch<double>(source.text)
                    .Case("delay_ns", 1)
                    .Case("delay_us", 1e3)
                    .Case("delay_ms", 1e6)
                    .Case("delay_s", 1e9)
                    .Default(0);
  size_t count = source.operands.size();
  if (failed(checkArgumentCount({source.loc, source.text}, count,
                                unit != 0 && count > 2 ? 3 : 2)))
    return failure();
  FailureOr<double> volts =
      count == 3 ? checkVolts(*source.operands[2]) : ga144::supplyVolts;
  // A literal time need not fit a word.
  const ast::Expr &time = *source.operands[1];
  const ast::Expr *literal = unit != 0 ? getLiteral(time) : nullptr;
  ExprPtr value =
      literal ? makeConstant(time.loc, {}, 1) : checkInteger(time, "a delay");
  if (failed(volts) || !value)
    return failure();
  if (unit == 0) {
    call.operands.push_back(std::move(value));
    return success();
  }

  bool isKnown = value->getConstant().has_value();
  if (!isKnown && unit == 1)
    return error(time.loc) << "a time in nanoseconds must be a constant; use "
                              "'delay_unext' or 'delay_us'";
  double amount = literal ? literal->value : isKnown ? double(value->value) : 1;
  double turns =
      std::ceil(amount * unit / (timedLoopNanoseconds * getSlowdown(*volts)));
  double loops = std::ceil(turns / wordValues);
  if (amount < 0 || loops > largestWord)
    return error(time.loc) << "a delay takes from no time to about 170 seconds";

  call.value = timedLoopNops;
  call.operands.push_back(makeConstant(
      time.loc, {}, int64_t(std::ceil(turns / std::max(loops, 1.0))) - 1));
  if (loops != 1)
    call.operands.push_back(makeConstant(time.loc, {}, int64_t(loops)));
  if (!isKnown)
    call.operands.push_back(std::move(value));
  return success();
}

} // namespace espalier::chlorophyll
