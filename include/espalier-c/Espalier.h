//===- Espalier.h - The C API ---------------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A function that fails gives null or false, and `espalierGetError` then says
// why. An object may be used by one thread at a time, except that any number
// may call a kernel.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_C_ESPALIER_H
#define ESPALIER_C_ESPALIER_H

#include "mlir-c/IR.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)
typedef struct EspalierKernel EspalierKernel;
typedef struct EspalierEmulator EspalierEmulator;
// NOLINTEND(modernize-use-using)

/// Adds Espalier's dialects, and the upstream ones that it accepts.
void espalierRegisterDialects(MlirDialectRegistry registry);

/// Registers every `espalier-*` pass and pipeline.
void espalierRegisterPasses(void);

/// The diagnostics of this thread's last failure, a line each, in the form
/// `file:line:column: error: text`. They last until its next call.
const char *espalierGetError(void);

/// Lets SIGINT make this thread's calls fail soon. The signal's own handler
/// still runs. At most one thread may ask for it.
void espalierSetInterruptible(bool isInterruptible);

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

/// Compiles a function into this process, as `espalier compile --emit=shared`
/// would compile a file of this name and contents with these options. With
/// `--batch`, it is for `espalierKernelCallBatch` alone.
EspalierKernel *espalierKernelCreate(const char *fileName, const char *source,
                                     size_t sourceSize,
                                     const char *const *options,
                                     size_t numOptions);
void espalierKernelDestroy(EspalierKernel *kernel);

/// The arguments and then the results, as a JSON list of objects such as
/// `{"type": "f64", "shape": [null, 3], "read": true, "written": false}`.
const char *espalierKernelGetSignature(const EspalierKernel *kernel);

/// `arguments` has a pointer to each parameter's elements, each followed by a
/// pointer to an `int64_t` for every size that is null.
bool espalierKernelCall(const EspalierKernel *kernel, void *const *arguments);

/// Runs `count` instances. Each pointer of an instance is its stride in bytes
/// after that of the one before. With 0 `threads`, each processor gets one.
bool espalierKernelCallBatch(const EspalierKernel *kernel, size_t count,
                             void *const *arguments, const size_t *strides,
                             unsigned threads);

//===----------------------------------------------------------------------===//
// Emulators
//===----------------------------------------------------------------------===//

/// Loads the JSON image of a `ga144` or a `toolkit`, with numbers to read.
EspalierEmulator *espalierEmulatorCreate(const char *target, const char *image,
                                         const char *input);
void espalierEmulatorDestroy(EspalierEmulator *emulator);

/// Runs so many cycles of a Toolkit, or opcodes of a GA144 in order of time,
/// unless the run ends first. The two ends of a transfer go together.
bool espalierEmulatorStep(EspalierEmulator *emulator, uint64_t steps);

/// A JSON object with `ended`, the `output` so far, the `steps` taken, and the
/// registers and memory in `nodes` or `processors`. It lasts until the next
/// call for this emulator.
const char *espalierEmulatorGetState(EspalierEmulator *emulator);

#ifdef __cplusplus
}
#endif

#endif // ESPALIER_C_ESPALIER_H
