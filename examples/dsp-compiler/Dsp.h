//===- Dsp.h - A dialect for an imagined signal processor -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_EXAMPLES_DSP_COMPILER_DSP_H
#define ESPALIER_EXAMPLES_DSP_COMPILER_DSP_H

#include "espalier/Dialect/Interpreter/Interfaces.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/PartialEvaluation/EvaluableOpInterface.h"

#include "DspDialect.h.inc"

#define GET_OP_CLASSES
#include "DspOps.h.inc"

namespace dsp {

/// Registers `dsp-map`, `dsp-encode` and `dsp-run`.
void registerPasses();

} // namespace dsp

#endif // ESPALIER_EXAMPLES_DSP_COMPILER_DSP_H
