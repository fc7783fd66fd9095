//===- Firmware.cpp - F18A code that Espalier itself supplies -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Firmware.h"

#include "Assembly.h"
#include "Packer.h"

using namespace espalier;
using namespace espalier::ga144;

// A node has no clock. It counts the turns of a loop during a pulse of known
// length, and then waits with a loop of the same opcodes, so that the timing
// holds at any speed. `d` is the turns in a bit, less the code around a delay.
constexpr llvm::StringLiteral bitTiming = R"(
node 708
: pulse ( -- n ) -1 push
: high @b -if: fallen drop next: high
  pulse ;
: fallen drop pop - ;
: bit ( d w -- d w ) over
: delay ( n -- ) for @b -if then drop next ;
)";

// A word begins high, high, low, high, high, low, high.
constexpr llvm::StringLiteral asyncReader = R"(
: rise a up a! @ drop a! ;
: byte ( d w -- d w ) rise over 2/ delay 7
: bits ( d w n -- d w ) for
    bit 2/ 0x1ffff and @b 0x20000 and or next bit ;
: word ( -- w ) rise pulse 2/ -3 + rise pulse
  rise over 2/ delay 1 bits byte byte ;
org 41 warm ;
: cold frame ;
org 46
: frame word
)";

// Mode 3: the clock rests high, and both sides sample as it rises. The command
// to read from address 0 is six zeros, two ones and 24 zeros.
constexpr llvm::StringLiteral flashReader = R"(
node 705
: zero 0x1556a
: clock ( io -- ) dup !b 1 or !b ;
: word ( -- w ) 17 for zero 2* @b -if drop 1 or dup then drop next ;
: select 0x1556f !b 0x1556b !b 5 zeros 0x1557a dup clock clock 23 zeros ;
)";

constexpr llvm::StringLiteral flashEntries = R"(
org 41 warm ;
: cold select frame ;
: zeros ( n -- ) for zero next ;
org 54
: frame word dup -0x2000 + -if warm ; then drop copy ;
)";

constexpr llvm::StringLiteral frameCopier = R"(
: copy ( completion -- )
  push word a! word -1 + -if ; then for word !+ next ;
)";

// It only reads and writes addresses for the host; see docs/board.md.
constexpr llvm::StringLiteral serialDriver = R"(
: level ( d w bit -- d w ) 1 and 0x10002 or !b bit ;
: receive ( d -- d w ) dup 2 for
    @ drop over 2/ delay
    7 for bit 2* @b -if drop 1 or dup then drop next
    bit next ;
: send ( d w -- d ) 2 for
    1 level 7 for dup level 2/ next 0 level next drop ;
: main pulse
: command up a! @ pulse 2/ 2/ 2/ -4 + receive
  -if push receive pop a! ! command ; then
  dup a! delay @ send @b send command ;
)";

static NodeProgram assembleFirmware(const llvm::Twine &text) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text.str()),
                             llvm::SMLoc());
  return llvm::cantFail(assemble(sources)).program.nodes.front();
}

std::array<Word, romWords> ga144::makeBootRom(BootMode mode) {
  NodeProgram code =
      mode == BootMode::Async
          ? assembleFirmware(bitTiming + asyncReader + frameCopier)
          : assembleFirmware(flashReader + frameCopier + flashEntries);
  std::array<Word, romWords> words = {};
  PackedNode packed = llvm::cantFail(packNode(code));
  assert(packed.words.size() <= romWords && "the frame reader does not fit");
  llvm::copy(packed.words, words.begin());
  // It was packed for RAM. A branch in slot 2 stays within its page anyway.
  for (auto [item, place] : llvm::zip_equal(code.items, getPlacements(code)))
    if (item.kind == Item::Kind::Instruction && isBranch(place.opcode) &&
        place.slot < 2)
      words[place.address] |= romBit;
  return words;
}

NodeImage ga144::makeSerialDriver() {
  Program program = {{assembleFirmware(bitTiming + serialDriver)}, {}};
  return llvm::cantFail(pack(program)).image.nodes.front();
}
