//===- Checker.h - Syntax tree to checked program ---------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Resolves names, checks types and places, and instantiates modules. After an
// error it goes on with the next statement.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_CHECKER_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_CHECKER_H

#include "AST.h"
#include "Program.h"
#include "espalier/Import/Limits.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

namespace espalier::chlorophyll {

/// The file that `name` means in the source at `loc`.
std::string getPathBeside(mlir::Location loc, llvm::StringRef name);

/// A method that returns a pointer returns null once an error is reported.
class Checker {
public:
  Checker(const ast::File &file, const ImportLimits &limits)
      : limits(limits), file(file),
        program{.loc = file.loc, .firstFreePartition = file.firstFreePartition},
        top{.items = &file.items} {}

  mlir::FailureOr<Program> check();

  static ExprPtr makeExpr(Expr::Kind kind, mlir::Location loc, DataType type,
                          ExprPtr lhs = nullptr, ExprPtr rhs = nullptr);
  static ExprPtr makeConstant(mlir::Location loc, DataType type, int64_t value);
  static ExprPtr makeLoad(mlir::Location loc, Variable *variable,
                          ExprPtr index = nullptr);
  /// Folds constants. Without `rhs`, `lhs` is both operands.
  static ExprPtr makeBinary(mlir::Location loc, DataType type, Operator op,
                            ExprPtr lhs, ExprPtr rhs);

private:
  using LogicalResult = llvm::LogicalResult;
  template <typename T>
  using FailureOr = mlir::FailureOr<T>;

  /// What a name means: a variable, a module's argument, or neither if its
  /// declaration was wrong.
  struct Binding {
    mlir::Location loc;
    Variable *variable = nullptr;
    const ast::Expr *argument = nullptr;
  };

  struct Scope {
    const Scope *parent = nullptr;
    llvm::MapVector<llvm::StringRef, Binding> names;
  };

  /// The top level, or an instance of a module.
  struct Unit {
    const ast::Items *items = nullptr;
    const ast::Instance *instance = nullptr;
    Scope scope;
    /// Null for a function whose signature was wrong.
    llvm::MapVector<llvm::StringRef, Function *> functions;
    /// The program's number for each partition number or name written here.
    llvm::StringMap<int64_t> partitions;
  };

  struct CallSite {
    mlir::Location loc;
    const Function *callee;
  };

  // Diagnostics and names: Checker.cpp.
  mlir::InFlightDiagnostic error(mlir::Location loc);
  mlir::InFlightDiagnostic warning(mlir::Location loc);
  mlir::InFlightDiagnostic report(mlir::InFlightDiagnostic diag, bool isNew);
  void reportUnknown(llvm::StringRef what, const ast::Name &name,
                     llvm::ArrayRef<llvm::StringRef> candidates);
  void reportDuplicate(const ast::Name &name, mlir::Location previous);
  void bind(const ast::Name &name, Variable *variable,
            const ast::Expr *argument = nullptr);
  const Binding *lookup(llvm::StringRef name) const;
  const ast::Expr *getArgument(const ast::Expr &expr) const;
  std::string qualify(llvm::StringRef name) const;
  Variable *createVariable(Variable::Kind kind, const ast::Name &name,
                           DataType type);
  void checkMain();
  void checkRecursion();

  // Declarations: CheckItems.cpp.
  void declareItems();
  void declareModules();
  void instantiate(const ast::Instance &instance);
  void declareFunction(const ast::Function &source);
  Function *checkSignature(const ast::Function &source);
  void checkPrototype(const ast::Function &prototype);
  void checkBodies();
  void readAssembly(const ast::Function &source, Function &declared);
  void checkFunction(const ast::Function &source, Function &declared);
  /// Appends to `body`, which is null for globals.
  void checkDeclaration(const ast::Declaration &declaration, Body *body);
  Variable *checkVariable(Variable::Kind kind, const ast::PlacedType &type,
                          const ast::Declarator &declarator);
  FailureOr<int64_t> checkLength(const ast::Declarator &declarator);
  LogicalResult checkInitialiser(const ast::Expr &source, Variable &variable,
                                 ExprPtr &runTimeValue);
  LogicalResult checkArrayInitialiser(const ast::Expr &source,
                                      Variable &variable);

  // Places: CheckPlaces.cpp.
  int64_t getPartition(int64_t number);
  int64_t getFreshPartition(llvm::StringRef key);
  /// The partition of a variable without an annotation.
  int64_t getDefaultPartition();
  FailureOr<int64_t> checkNamedPlace(const ast::Name &name);
  FailureOr<Distribution> checkPlaceOf(const ast::Expr &reference,
                                       unsigned element);
  FailureOr<Distribution> checkPlace(const ast::Place &place, unsigned element);
  /// A missing place is the default partition if `hasDefault`.
  FailureOr<int64_t> checkFixedPlace(const std::optional<ast::Place> &place,
                                     unsigned element, bool hasDefault);
  FailureOr<Distribution> checkChoices(const ast::Layout &layout,
                                       unsigned element);
  FailureOr<Distribution> checkOperatorPlace(const ast::Layout &layout,
                                             unsigned element);
  LogicalResult checkLayoutCount(const ast::Placement &placement,
                                 unsigned width);
  /// Checks the annotation of a value.
  FailureOr<Places> checkPlaces(const ast::Placement &placement,
                                unsigned width);
  FailureOr<Distribution> checkRanges(const ast::Layout &layout, int64_t length,
                                      unsigned element);
  FailureOr<Distribution> checkBlocks(const ast::Layout *layout, int64_t size,
                                      int64_t length, unsigned element);
  FailureOr<Distribution> checkDistribution(const ast::PlacedType &type,
                                            const Variable &variable,
                                            unsigned element);
  LogicalResult placeVariable(const ast::PlacedType &type, Variable &variable);
  LogicalResult placeCounter(const ast::Placement &placement,
                             Variable &counter);

  // Directives: CheckDirectives.cpp.
  FailureOr<ga144::NodeId> checkNode(const ast::Node &node);
  void checkPin(const ast::Pin &pin);
  FailureOr<std::vector<ga144::NodeId>>
  checkRegion(const ast::Instance &instance);
  void checkDirectives();

  // What follows a loop's counter: CheckPieces.cpp.

  /// The place that `index` picks from `ranges`, if a constant or a counter
  /// decides it.
  static std::optional<Distribution> follow(Distribution ranges,
                                            const Expr &index);
  static void cutLoop(const Distribution &place);
  /// Makes `load` read the copy of a ghost array that holds element `anchor`.
  void chooseGhostCopies(Expr &load, const Expr &anchor);
  static void followPieces(Variable &counter, const Variable &array);

  // Pins and delays: CheckPins.cpp. All but the first fill in `call`.
  ExprPtr checkPinCall(const ast::Expr &source);
  LogicalResult checkPinInput(const ast::Expr &source, Expr &call);
  LogicalResult checkSetIo(const ast::Expr &source, Expr &call);
  LogicalResult checkDelay(const ast::Expr &source, Expr &call);
  ExprPtr checkField(const ast::Expr &source, llvm::StringRef what,
                     int64_t mask);
  FailureOr<double> checkVolts(const ast::Expr &source);

  // Statements: CheckStatements.cpp. Each appends to `body`.
  static void append(Body &body, Stmt statement);
  void checkBlock(const ast::Block &block, Body &body, bool isSkipped = false);
  void checkStmt(const ast::Block &node, mlir::Location loc, Body &body);
  void checkStmt(const ast::Declaration &node, mlir::Location loc, Body &body);
  void checkStmt(const ast::ExprPtr &node, mlir::Location loc, Body &body);
  void checkStmt(const ast::If &node, mlir::Location loc, Body &body);
  void checkStmt(const ast::While &node, mlir::Location loc, Body &body);
  void checkStmt(const ast::For &node, mlir::Location loc, Body &body);
  void checkStmt(const ast::Return &node, mlir::Location loc, Body &body);
  void checkStmt(const ast::Assume &node, mlir::Location loc, Body &body);
  void checkAssumption(const ast::Expr &condition, Body &body);
  LogicalResult checkBounds(const ast::For &node, Stmt &loop);

  // Expressions: CheckExpressions.cpp. A literal or `in()` takes its fraction
  // bits from `hint`.
  ExprPtr checkExpr(const ast::Expr &source, DataType hint);
  /// Requires a value.
  ExprPtr checkValue(const ast::Expr &source, DataType hint = {});
  /// Requires one word.
  ExprPtr checkWord(const ast::Expr &source, llvm::StringRef what,
                    DataType hint = {});
  /// Requires one `int`.
  ExprPtr checkInteger(const ast::Expr &source, llvm::StringRef what);
  FailureOr<int64_t> checkConstant(const ast::Expr &source,
                                   llvm::StringRef what);
  /// Requires that `value` has one word or as many as `target`.
  ExprPtr requireWidth(ExprPtr value, DataType target);
  /// Requires that `value` can be assigned to a `target`.
  ExprPtr requireType(ExprPtr value, DataType target);
  /// Returns the literal that `source` is or names, if any.
  const ast::Expr *getLiteral(const ast::Expr &source) const;
  ExprPtr checkNumber(mlir::Location loc, double value, DataType hint);
  ExprPtr checkReference(const ast::Expr &source, DataType hint);
  Variable *checkVariableName(const ast::Expr &source);
  ExprPtr checkAccess(const ast::Expr &source);
  ExprPtr checkIndex(const ast::Expr &source, const Variable &array);
  LogicalResult checkElementNumber(const ast::Expr &source, DataType tuple);
  ExprPtr checkElement(const ast::Expr &source);
  ExprPtr checkTuple(const ast::Expr &source, DataType hint);
  ExprPtr checkSend(const ast::Expr &source, DataType hint);
  LogicalResult markAssigned(Variable &variable, mlir::Location loc);
  ExprPtr checkTarget(const ast::Expr &source);
  ExprPtr checkAssignment(const ast::Expr &source);

  // Operators: CheckOperators.cpp.
  bool takesHint(const ast::Expr &source) const;
  /// An operator on integer literals, such as `1 + 1`, stays `int`.
  DataType getHintForLiterals(const ast::Expr &source, DataType hint) const;
  /// Checks the last two operands, so that a literal gets the other's type.
  LogicalResult checkPair(const ast::Expr &source, DataType hint,
                          std::array<ExprPtr, 2> &pair);
  FailureOr<DataType> unify(const ast::Expr &source, DataType lhs,
                            DataType rhs);
  FailureOr<DataType> getResultType(const ast::Expr &source, Operator op,
                                    DataType lhs, DataType rhs);
  LogicalResult checkRightOperand(Operator op, const Expr &rhs);
  /// Applies `op` with the location and places of `source`.
  ExprPtr applyOperator(const ast::Expr &source, Operator op, ExprPtr lhs,
                        ExprPtr rhs);
  ExprPtr checkUnary(const ast::Expr &source, DataType hint);
  ExprPtr checkBinary(const ast::Expr &source, DataType hint);
  ExprPtr checkLogical(const ast::Expr &source);
  ExprPtr checkConditional(const ast::Expr &source, DataType hint);

  // Calls: CheckCalls.cpp.
  bool isBuiltin(const ast::Expr &source, llvm::StringRef name) const;
  Function *findFunction(const ast::Name &name, llvm::StringRef instance);
  LogicalResult checkArgumentCount(const ast::Name &callee, size_t given,
                                   size_t expected,
                                   mlir::LocationAttr declaration = {});
  const Function *checkCallee(const ast::Expr &source, size_t argumentCount);
  using ArgumentChecker =
      llvm::function_ref<ExprPtr(size_t index, DataType parameterType)>;
  ExprPtr makeCall(mlir::Location loc, const Function &callee,
                   ArgumentChecker checkArgument);
  ExprPtr checkCall(const ast::Expr &source, DataType hint);
  const Function *checkFunctionArgument(const ast::Expr &source,
                                        size_t argumentCount);
  /// These return the element at the counter. A sequence is an array or a map.
  /// The first array gives the counter its range.
  ExprPtr checkMap(const ast::Expr &source, Variable &counter);
  ExprPtr checkSequence(const ast::Expr &source, Variable &counter);
  ExprPtr checkReduce(const ast::Expr &source);
  void checkMapAssignment(const ast::Expr &source, Body &body);

  const ImportLimits &limits;
  const ast::File &file;
  Program program;
  Unit top;
  llvm::MapVector<llvm::StringRef, const ast::Module *> modules;
  /// Null for an instance that could not be made.
  llvm::MapVector<llvm::StringRef, std::unique_ptr<Unit>> instances;
  llvm::DenseMap<const Function *, llvm::SmallVector<CallSite>> calls;
  /// Each instance of a module would repeat the module's diagnostics.
  llvm::DenseSet<mlir::Location> errorLocations, warningLocations;
  int64_t arrayWords = 0;

  // Where the checker is.
  Unit *unit = &top;
  Scope *scope = &top.scope;
  Function *function = nullptr;
  /// Whether a constant condition skips this code. It may then divide by zero
  /// or index out of range, as in a module that tests its parameters.
  bool inSkippedCode = false;
  /// The most copies of a statement that cutting has made in the present loop.
  size_t loopCopies = 1;
};

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_CHECKER_H
