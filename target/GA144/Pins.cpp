//===- Pins.cpp - Which node has which pins -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Pins.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::StringRef;

static constexpr std::array<llvm::StringLiteral, Pin::numKinds> pinSuffixes = {
    "17", "1", "3", "5", "ai", "ao"};

std::optional<Pin> Pin::parse(StringRef name) {
  auto [prefix, suffix] = name.split('.');
  int64_t number = 0;
  const auto *found = llvm::find(pinSuffixes, suffix.lower());
  if (prefix.getAsInteger(10, number) || !NodeId::fromNumber(number) ||
      found == pinSuffixes.end())
    return std::nullopt;
  Pin pin{*NodeId::fromNumber(number), Kind(found - pinSuffixes.begin())};
  return pin.exists() ? std::optional(pin) : std::nullopt;
}

std::string Pin::str() const {
  return node.str() + "." + pinSuffixes[kind].str();
}

bool Pin::exists() const {
  return isDigital() ? kind < getNumDigitalPins(node) : isAnalog(node);
}

unsigned ga144::getNumDigitalPins(NodeId node) {
  unsigned number = node.getNumber();
  if (number == 8 || number == 705)
    return 4;
  if (number == 300 || number == 708)
    return 2;
  return llvm::is_contained(
      {100U, 200U, 500U, 600U, 217U, 317U, 417U, 517U, 715U}, number);
}

bool ga144::isAnalog(NodeId node) {
  return llvm::is_contained({117U, 617U, 709U, 713U, 717U}, node.getNumber());
}

std::optional<Pin> ga144::getWakePin(NodeId node) {
  if (getNumDigitalPins(node))
    return Pin{node};
  if (!isAnalog(node))
    return std::nullopt;
  unsigned number = node.getNumber();
  return Pin{*NodeId::fromNumber(number == 117   ? 217
                                 : number == 617 ? 517
                                                 : 715)};
}

Port ga144::getWakePort(NodeId node) { return *node.getOffChipPort(); }

Word ga144::getCounterAddress(NodeId node) {
  return *lookupAddress(getWakePort(node) == Port::Up ? "data" : "ldata");
}
