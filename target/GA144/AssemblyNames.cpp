//===- AssemblyNames.cpp - The names that assembly text starts with -------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "AssemblyNames.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::StringRef;

using RomEntry = std::pair<llvm::StringLiteral, Word>;

constexpr RomEntry mathRom[] = {{"relay", 0x0A1},    {"*.17", 0x0B0},
                                {"*.", 0x0B7},       {"interp", 0x0C4},
                                {"triangle", 0x0CE}, {"clc", 0x2D3},
                                {"--u/mod", 0x2D5},  {"-u/mod", 0x2D6}};
constexpr RomEntry basicRom[] = {{"poly", 0x0AA}, {"taps", 0x0BC}};
constexpr RomEntry analogRom[] = {{"poly", 0x0AA}, {"-dac", 0x0BC}};
constexpr RomEntry serdesRom[] = {{"cold", 0x0AA}, {"taps", 0x0BC}};
constexpr RomEntry asyncBootRom[] = {
    {"relay", 0x0A1},    {"cold", 0x0AA},  {"ser-exec", 0x0AE},
    {"ser-copy", 0x0B3}, {"wait", 0x0BB},  {"sync", 0x0BE},
    {"start", 0x0C5},    {"delay", 0x0C8}, {"18ibits", 0x0CB},
    {"byte", 0x0D0},     {"4bits", 0x0D2}, {"2bits", 0x0D3},
    {"1bit", 0x0D4},     {"lsh", 0x0D9},   {"rsh", 0x0DB}};
constexpr RomEntry spiBootRom[] = {
    {"relay", 0x0A1},    {"cold", 0x0AA},     {"spi-boot", 0x0B0},
    {"spi-exec", 0x0B6}, {"spi-copy", 0x0BC}, {"8obits", 0x0C2},
    {"ibit", 0x0C7},     {"half", 0x0CA},     {"select", 0x0CC},
    {"obit", 0x0D0},     {"rbit", 0x0D5},     {"18ibits", 0x0D9}};
constexpr RomEntry twoWireBootRom[] = {
    {"relay", 0x0A1},    {"cold", 0x0AA}, {"ser-exec", 0x0B6},
    {"ser-copy", 0x0B9}, {"sget", 0x0BE}, {"6in", 0x0C0},
    {"2in", 0x0C2},      {"*.17", 0x0CC}, {"taps", 0x0D3},
    {"triangle", 0x0DB}};
constexpr RomEntry oneWireBootRom[] = {
    {"rcv", 0x09E},      {"bit", 0x0A1},     {"cold", 0x0AA},
    {"triangle", 0x0BE}, {"*.17", 0x0C3},    {"*.", 0x0CA},
    {"clc", 0x2CF},      {"--u/mod", 0x2D1}, {"-u/mod", 0x2D2}};

static std::optional<Word> findEntry(llvm::ArrayRef<RomEntry> rom,
                                     StringRef name) {
  for (auto [entry, address] : rom)
    if (entry == name)
      return address;
  return std::nullopt;
}

static std::optional<Word> lookupRom(StringRef name, int node) {
  if (node == 708)
    return findEntry(asyncBootRom, name);
  if (node == 705)
    return findEntry(spiBootRom, name);
  if (node == 300)
    return findEntry(twoWireBootRom, name);
  if (node == 200)
    return findEntry(oneWireBootRom, name);
  // The ROM of these supports external memory.
  if (llvm::is_contained({7, 8, 9, 105, 106, 107, 108}, node))
    return std::nullopt;
  if (std::optional<Word> address = findEntry(mathRom, name))
    return address;
  if (llvm::is_contained({117, 617, 709, 713, 717}, node))
    return findEntry(analogRom, name);
  return findEntry(node == 1 || node == 701 ? serdesRom : basicRom, name);
}

static bool isLabelLike(StringRef name) {
  return name == "warm" || name == "rdlu" || name.contains('-');
}

std::optional<Word> ga144::lookupConstant(StringRef name, NodeId node) {
  // Delay loops are written for the default rate of ga-tools' serial link.
  constexpr Word baud = 460800;
  constexpr double secondsPerUnext = 2.4e-9;
  return llvm::StringSwitch<std::optional<Word>>(name)
      .Case("north", getAddress(node.getPort(Direction::North)))
      .Case("east", getAddress(node.getPort(Direction::East)))
      .Case("south", getAddress(node.getPort(Direction::South)))
      .Case("west", getAddress(node.getPort(Direction::West)))
      .Case("center", lookupAddress("rdlu"))
      .Case("top", lookupAddress("rdl-"))
      .Case("side", lookupAddress("rd-u"))
      .Case("corner", lookupAddress("rd--"))
      .Case("warp", 0x157)
      .Case("coord", node.getNumber())
      .Case("unext_baud", Word(1 / (baud * secondsPerUnext)))
      .Default(isLabelLike(name) ? std::nullopt : lookupAddress(name));
}

std::optional<Word> ga144::lookupPredefinedLabel(StringRef name, NodeId node) {
  if (std::optional<Word> address = lookupAddress(name))
    return address;
  return lookupRom(name, int(node.getNumber()));
}
