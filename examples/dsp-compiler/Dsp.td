//===- Dsp.td - A dialect for an imagined signal processor ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_EXAMPLES_DSP_COMPILER_DSP_TD
#define ESPALIER_EXAMPLES_DSP_COMPILER_DSP_TD

include "espalier/Dialect/Interpreter/Interfaces.td"
include "espalier/Dialect/Spatial/SpatialInterfaces.td"
include "espalier/Passes/PartialEvaluation/EvaluableOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Dsp_Dialect : Dialect {
  let name = "dsp";
  let cppNamespace = "::dsp";
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::espalier::spatial::SpatialDialect"];
}

class Dsp_ArithmeticOp<string mnemonic, list<Trait> traits = []>
    : Op<Dsp_Dialect, mnemonic, traits # [
        Pure, DeclareOpInterfaceMethods<InterpretableOpInterface>]> {
  let results = (outs I32:$result);
  let assemblyFormat = "operands attr-dict";
}

def Dsp_PowerOp : Dsp_ArithmeticOp<"power", [
    DeclareOpInterfaceMethods<EvaluableOpInterface>]> {
  let summary = "Raises to an unsigned power; a known one becomes products";
  let arguments = (ins I32:$base, I32:$exponent);
}

def Dsp_RootOp : Dsp_ArithmeticOp<"root", [
    DeclareOpInterfaceMethods<Spatial_BoundOpInterface>]> {
  let summary = "The nearest square root, which only the middle tile computes";
  let arguments = (ins I32:$value);
  // That is all that the partial evaluator needs of an op without effects.
  let hasFolder = 1;
}

def Dsp_TileOp : Op<Dsp_Dialect, "tile", [
    DeclareOpInterfaceMethods<Spatial_CoreCodeOpInterface>]> {
  let summary = "The finished code of one tile, an instruction a word";
  let arguments = (ins I32Attr:$row, I32Attr:$column, StrArrayAttr:$code);
  let assemblyFormat = "$row `,` $column $code attr-dict";
}

#endif // ESPALIER_EXAMPLES_DSP_COMPILER_DSP_TD
