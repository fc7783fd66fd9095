//===- Calls.h - What compiled code calls ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A function that can fail takes the place of its caller in the source first.
// A call concerns the core of the calling thread.
//
// Compiled code has no unwind tables and nothing to clean up, so a core stops
// by `longjmp`. No object with a destructor may be alive at that point.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_CALLS_H
#define ESPALIER_TARGET_HOST_CALLS_H

#include "Program.h"

namespace espalier::host {
/// A number crosses as 64-bit words. Its format is an APFloat::Semantics or
/// this.
constexpr int32_t integerFormat = -1;

/// Of a message, and of each array in it.
constexpr unsigned messageAlignment = 16;
} // namespace espalier::host

extern "C" {

void espalierDeclareProgram(const char *file, unsigned line, unsigned column,
                            espalier::host::Program *program,
                            unsigned inputBits, unsigned outputBits,
                            unsigned lanes);
void espalierDeclareCore(const char *file, unsigned line, unsigned column,
                         espalier::host::Program *program, const char *name,
                         void (*body)(), unsigned rank, unsigned traits);
void espalierDeclareChannel(espalier::host::Program *program, const char *name,
                            unsigned from, unsigned to, int64_t capacity,
                            unsigned isElastic, int64_t bytes);

void espalierRead(const char *file, unsigned line, unsigned column,
                  unsigned width, int32_t format, uint64_t *words);
void espalierWrite(unsigned width, int32_t format, const uint64_t *words,
                   unsigned endsLine);
void espalierPrint(const char *text, size_t size);

/// `{0}` and `{1}` in `message` stand for the two numbers.
[[noreturn]] void espalierFail(const char *file, unsigned line, unsigned column,
                               const char *message, int64_t first,
                               int64_t second);

/// These bracket a call that may recurse.
void espalierEnter(const char *file, unsigned line, unsigned column);
void espalierLeave();

/// The lanes that have an instance, a bit each; and those that the next use of
/// a stream concerns.
uint32_t espalierGetLanes();
void espalierSetLanes(uint32_t lanes);

/// The address of a StopFlag.
const void *espalierGetStopFlag();

/// Code that runs many times allocates with these, so that a run that stops
/// early leaves nothing behind.
void *espalierMalloc(size_t bytes);
void *espalierCalloc(size_t count, size_t bytes);
void espalierFree(void *block);

// Both transports have the same five functions. `Reserve` gives the place where
// the next message is to be written, and `Send` sends it. `End` sends an end
// marker. `Receive` gives a message, which stays until the channel's next one,
// or null for a marker. `Select` gives the position of a ready port whose bit
// in `guards` is set. `turns` starts as `count + 1` zeros, and tells when each
// port was last chosen.

void *espalierThreadsReserve(const char *file, unsigned line, unsigned column,
                             unsigned channel, int64_t bytes);
void espalierThreadsSend(const char *file, unsigned line, unsigned column,
                         unsigned channel);
void espalierThreadsEnd(const char *file, unsigned line, unsigned column,
                        unsigned channel);
void *espalierThreadsReceive(const char *file, unsigned line, unsigned column,
                             unsigned channel);
unsigned espalierThreadsSelect(const char *file, unsigned line, unsigned column,
                               const espalier::host::Port *ports,
                               unsigned count, const uint64_t *guards,
                               uint64_t *turns);

void *espalierMpiReserve(unsigned channel, int64_t bytes);
void espalierMpiSend(unsigned channel, int peer);
void espalierMpiEnd(unsigned channel, int peer);
void *espalierMpiReceive(unsigned channel, int peer);
unsigned espalierMpiSelect(const espalier::host::Port *ports, unsigned count,
                           const uint64_t *guards, uint64_t *turns);
}

#endif // ESPALIER_TARGET_HOST_CALLS_H
