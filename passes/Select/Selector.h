//===- Selector.h - From residual code to machine operations ----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_SELECTOR_H
#define ESPALIER_PASSES_SELECT_SELECTOR_H

#include "CodeBuilder.h"
#include "Selection.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier::select {

using Words = llvm::SmallVector<Word, 4>;

/// How a function is called.
struct Callee {
  FunctionId routine = 0;
  std::vector<VariableId> parameters = {}, results = {};
  /// Functions that can call each other share one.
  std::optional<unsigned> cycle = {};
  int32_t sites = 0;
};

/// The bank that pointers lead into, which is the calling convention's.
constexpr toolkit::Bank pointerBank = {0, toolkit::Side::Left};

/// Which reads and writes the host does in memory, outside the run.
struct StreamPlan {
  enum class Way : uint8_t { Queue, Variable, Array };

  /// Finds the reads at the start of `main`, and the writes at its end, whose
  /// count is static.
  StreamPlan(mlir::func::FuncOp main, unsigned processors);

  /// Lists the reads or the writes that do not use a queue, once for each time
  /// that they run.
  std::vector<mlir::Operation *> inputs, outputs;
  llvm::DenseMap<mlir::Operation *, Way> ways;
};

/// What the functions of a module share.
struct ModuleState {
  ModuleState(mlir::func::FuncOp main, const toolkit::Machine &machine,
              bool fastMath);

  toolkit::Origin getOrigin(mlir::Location loc);
  int32_t getFailure(mlir::Location loc, llvm::StringRef message);
  ArrayId addArray(schedule::Array array);
  VariableId addShared(schedule::Variable variable = {});

  bool fastMath;
  Draft draft;
  Selection selection;
  mlir::SymbolTable symbols;
  StreamPlan streams;
  llvm::DenseMap<mlir::Operation *, Callee> callees;
  llvm::DenseMap<mlir::Operation *, ArrayId> globals;
  bool freesMemory = false;
  /// How many more allocations of a run-time size may have an array each.
  unsigned growingArrays;
  ArrayId pointers, heap, hostInputs, hostOutputs;
  /// These start at 0. The heap is used from both ends.
  VariableId stackTop, heapBottom, heapTop, inputCount, outputCount;
  /// The variable of each op that the plan gives one.
  llvm::DenseMap<mlir::Operation *, VariableId> hostVariables;

private:
  llvm::DenseMap<mlir::Location, toolkit::Origin> origins;
  std::map<std::pair<toolkit::Origin, std::string>, int32_t> failures;
};

/// Element `i` of a memref is word `base + offset + sum(i * strides)` of
/// `array`.
struct View {
  ArrayId array = 0;
  Word base = {}, offset = {};
  Words sizes = {}, strides = {};
};

/// Builds one routine. The module has been checked, so nothing fails.
class Selector {
public:
  Selector(ModuleState &state, FunctionId routine)
      : state(state), code(state.draft, routine) {}

  void selectMain(mlir::func::FuncOp main);
  void selectFunction(mlir::func::FuncOp function);
  /// Builds the way in from assembly, which follows `convention`.
  void selectEntry(mlir::func::FuncOp function, const Callee &convention);

private:
  // Control.cpp
  /// Returns the words of what `block` yields.
  Words selectBlock(mlir::Block &block);
  void selectOp(mlir::Operation *op);
  Words flatten(mlir::ValueRange values);
  void unflatten(mlir::ValueRange values, llvm::ArrayRef<Word> words);
  llvm::SmallVector<VariableId> addLocals(mlir::TypeRange types);
  void write(llvm::ArrayRef<VariableId> variables, llvm::ArrayRef<Word> words);
  Words read(llvm::ArrayRef<VariableId> variables, mlir::TypeRange types,
             bool staysUnchanged);
  void require(Word condition, llvm::StringRef message);
  Words selectGuarded(mlir::Region &region, Word condition);
  Words selectBranches(Word condition, mlir::TypeRange types,
                       mlir::Region &thenRegion, bool isElseFree,
                       llvm::function_ref<Words()> selectElse);
  Words selectCases(mlir::scf::IndexSwitchOp op, unsigned first);
  void selectIf(mlir::scf::IfOp op);
  void selectFor(mlir::scf::ForOp op);
  void selectWhile(mlir::scf::WhileOp op);
  Words call(mlir::func::FuncOp function, Words arguments);
  Words toConvention(mlir::TypeRange types, llvm::ArrayRef<Word> words);

  // Arithmetic.cpp
  Word get(mlir::Value value) const { return words.at(value); }
  Word getExtended(mlir::Value value, bool isSigned);
  void set(mlir::Value value, Word word);
  Word divide(mlir::Operation *op, Opcode opcode);
  Word divideRounding(mlir::Operation *op, Opcode opcode, bool isUpward);
  Word compare(mlir::arith::CmpIOp op);
  Word compare(mlir::arith::CmpFOp op);
  std::pair<Word, Word> multiplyExtended(mlir::Operation *op, bool isSigned);
  Word selectInteger(mlir::Operation *op);
  Word selectFloat(mlir::Operation *op);
  void selectArithmetic(mlir::Operation *op);

  // Memory.cpp
  Words getIndices(llvm::ArrayRef<mlir::OpFoldResult> indices);
  View getDenseView(ArrayId array, Word base, Words sizes);
  void flattenView(mlir::Value memref, Words &flat);
  View unflattenView(mlir::MemRefType type, llvm::ArrayRef<Word> &flat);
  Word getPointer(const View &view);
  Word getCapacity(ArrayId array);
  void requireIndex(Word index, Word size);
  void checkHoistedIndices();
  Word locate(const View &view, mlir::ValueRange indices);
  void selectStore(mlir::memref::StoreOp op);
  void selectGlobal(mlir::memref::GetGlobalOp op);
  View selectSubView(mlir::memref::SubViewOp op);
  View selectCollapse(mlir::memref::CollapseShapeOp op);
  View selectExpand(mlir::memref::ExpandShapeOp op);
  View selectCast(mlir::Operation *op);
  void selectMemory(mlir::Operation *op);

  // Heap.cpp
  void selectAllocation(mlir::Value memref,
                        llvm::ArrayRef<mlir::OpFoldResult> sizes);
  Word allocateForEver(Word count);
  Word allocateFirstFit(Word count);
  void release(const View &view);

  // Streams.cpp
  void selectStream(mlir::Operation *op);

  /// A counted loop whose checks of indices may be done before it.
  struct CountedLoop {
    mlir::Block *body;
    Word isEntered, lastTrip;
    /// The least and greatest addend and the error, by index and size.
    std::map<std::pair<Word, Word>, std::tuple<int64_t, int64_t, int32_t>>
        indices = {};
  };

  ModuleState &state;
  CodeBuilder code;
  mlir::Operation *current = nullptr;
  const Callee *self = nullptr;
  llvm::DenseMap<mlir::Value, Word> words;
  llvm::DenseMap<mlir::Value, View> views;
  /// Whether the ops that are being selected really run: both arms of a small
  /// branch are computed.
  Word guard = 1;
  CountedLoop *countedLoop = nullptr;
  /// What to release at the end of each open block.
  llvm::SmallVector<llvm::SmallVector<View, 0>> scoped;
};

/// The bits of an integer or index.
unsigned getWidth(mlir::Type type);

/// The word for an integer or float attribute.
Word getConstantWord(mlir::Attribute number);

/// What each word of a value of `type` may hold.
llvm::SmallVector<ConstantRange, 1> getWordRanges(mlir::Type type);

/// The format of a read, a write or a print.
toolkit::Format getFormat(mlir::Operation *op);

/// Fails, with a diagnostic, unless the selector knows every op and type.
mlir::LogicalResult checkSelectable(mlir::ModuleOp module);

} // namespace espalier::select

#endif // ESPALIER_PASSES_SELECT_SELECTOR_H
