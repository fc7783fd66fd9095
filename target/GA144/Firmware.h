//===- Firmware.h - F18A code that Espalier itself supplies ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_FIRMWARE_H
#define ESPALIER_TARGET_GA144_FIRMWARE_H

#include "Boot.h"

namespace espalier::ga144 {

/// A frame reader to stand in for the ROM of the boot node. It may be entered
/// at `coldAddress` and at `getFrameReader` only.
std::array<Word, romWords> makeBootRom(BootMode mode);

/// The code of node 708 that speaks with a SerialHost.
NodeImage makeSerialDriver();

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_FIRMWARE_H
