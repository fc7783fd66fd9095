//===- Machine.h - Symbolic execution of Scheme -----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The machine runs a program on the partial evaluator's builder and store. A
// method that gives null either has emitted code that control does not leave,
// or is unwinding; its caller passes the null on.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_MACHINE_H
#define ESPALIER_LIB_IMPORT_SCHEME_MACHINE_H

#include "Items.h"
#include "Program.h"
#include "Shapes.h"
#include "Skeletons.h"
#include "espalier/Import/Scheme.h"
#include "espalier/Passes/PartialEvaluation/Evaluator.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier::scheme {

using pe::PartialValue;
using pe::PartialValues;
using Arguments = llvm::ArrayRef<Val>;

class Machine;

struct Primitive {
  llvm::StringLiteral name;
  unsigned minArguments, maxArguments;
  /// How many leading arguments are taken apart if they are unions.
  unsigned inspected;
  Val (*run)(Machine &, Arguments);
  static constexpr unsigned many = std::numeric_limits<unsigned>::max();
};

llvm::ArrayRef<Primitive> getArithmeticPrimitives();
llvm::ArrayRef<Primitive> getMathPrimitives();
llvm::ArrayRef<Primitive> getDataPrimitives();
llvm::ArrayRef<Primitive> getTextPrimitives();
llvm::ArrayRef<Primitive> getSkeletonPrimitives();

/// What one evaluation of the program passes on to the next.
struct Lessons {
  std::deque<Class> classes;
  llvm::DenseMap<std::pair<const ObjectType *, uint64_t>, Class *> classAt;
  /// The procedures that call themselves in tail position.
  llvm::DenseSet<const Lambda *> loops;
  llvm::DenseSet<const Lambda *> subroutines;
  /// The calls that stay, and why.
  llvm::DenseMap<pe::Site, llvm::StringRef> keptLoops, keptCalls;
  /// Why data is in the heap.
  llvm::SetVector<std::pair<mlir::Location, mlir::StringAttr>> remarks;
  llvm::SetVector<std::pair<mlir::Location, mlir::StringAttr>> warnings;
  bool collectsGarbage = false;

  std::map<llvm::StringRef, ForeignType> foreign;
  /// By all that they hold.
  std::map<std::tuple<const void *, SkeletonType::Composition, unsigned, size_t,
                      int64_t, std::optional<int64_t>>,
           SkeletonType>
      skeletons;
  /// The loops on whose variables a skeleton depends, and whether the same is
  /// assumed of all that make skeletons but run none.
  llvm::DenseSet<const Lambda *> unrolledLoops;
  bool unrollsSkeletons = false;
};

/// A residual function that is being built.
struct Function {
  mlir::StringAttr name;
  Merge entry, exit;
};

/// A call of a closure that is under way.
struct Activation {
  const Lambda *lambda;
  /// The closure and its parameters.
  Vals state;
  Activation *caller;
  bool isTailCall;
  const void *site;
  /// The place in the user's program that the call comes from.
  mlir::Location loc;
  /// Tell apart the chains of calls, and the procedures among the arguments.
  uint64_t context = 0, signature = 0;
  /// Of the tail calls that start the activation again.
  const ObjectType *jump = nullptr;
  Function *function = nullptr;
  bool isKeptLoop = false;

  /// Enclosing activations of the same procedure: the nearest, the farthest,
  /// and the one in which recursion first depended on a run-time condition.
  Activation *previous = nullptr, *root = nullptr, *guardedRoot = nullptr;
  /// Grows with each such recursion that makes no visible progress.
  unsigned suspicion = 0;
  unsigned guards = 0;
  int64_t workAtStart = 0, sizeAtStart = 0;

  pe::Site getKey() const { return {key, 0}; }
  /// Stands for the procedure in this context.
  const void *key = nullptr;
};

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Minimum,
  Maximum,
  Equal,
  Less,
  LessOrEqual
};

class Machine {
public:
  using Thunk = llvm::function_ref<Val()>;
  using Continuation = llvm::function_ref<Val(Val)>;
  using Predicate = llvm::function_ref<bool(Val)>;

  /// Appends to `body`, which is complete once the machine is destroyed.
  Machine(Program &program, llvm::ArrayRef<Primitive> primitives,
          const SchemeOptions &options, Lessons &lessons, mlir::Block &body,
          mlir::MLIRContext *context);

  enum class Outcome : uint8_t { Done, Failed, Again };
  Outcome run();

  /// The words that the heap needs.
  int64_t getHeapWords() const { return heapWords; }

  // Eval.cpp: expressions, scalars and errors.

  template <typename Op, typename... Args>
  PartialValue emit(Args &&...args) {
    return builder.emit<Op>(getLoc(), toOperand(std::forward<Args>(args))...);
  }
  mlir::Value materialize(PartialValue value) {
    return builder.materialize(value, here);
  }
  PartialValue getWord(int64_t value) const;
  PartialValue getBit(bool value) const;
  mlir::Type getType(Kind kind) const;
  /// Converts between a scalar and its partial value.
  PartialValue lift(Val scalar);
  Val wrap(PartialValue value);
  Val getBoolean(bool value) const { return constants.getBoolean(value); }

  /// The place in the user's program that is being evaluated.
  mlir::Location getLoc() const { return here; }
  /// Reports an error at once.
  Val fail(const llvm::Twine &message);
  /// Likewise, unless the loops that make skeletons are yet to be unrolled.
  Val failUnlessUnrolled(const llvm::Twine &message);
  /// Reports an error when, and if, the program gets here.
  Val trap(const llvm::Twine &message);
  Val trapType(llvm::StringRef expected, Val value);
  /// Traps unless `condition` holds. False if it never does.
  bool require(PartialValue condition, const llvm::Twine &message);
  /// Counts work. False if evaluation has to stop.
  bool spend(int64_t work);
  bool isUnwinding() const { return unwinding != Unwinding::No; }

  // Branches.cpp

  Val branch(PartialValue condition, Thunk thenArm, Thunk elseArm);
  /// Runs `next` on each option of a union.
  Val split(Val value, Continuation next);
  /// Runs `next` on `value`, unless that is a jump.
  Val then(Val value, Continuation next) {
    return !value           ? nullptr
           : value->mayJump ? guardJumps(value, next)
                            : next(value);
  }
  PartialValue isTrue(Val value);
  PartialValue holds(Val value, Predicate predicate);

  // Calls.cpp

  Val call(Val callee, Arguments arguments, bool isTail = false);
  Val callStandard(llvm::StringRef name, Arguments arguments);
  /// For a primitive that passes control on.
  Val tailCall(Val callee, Arguments arguments) {
    return call(callee, arguments, inTailCall);
  }
  /// Calls a closure with its rest as a list, which is the last argument.
  Val callWithRest(Val closure, Arguments arguments);
  Val callWithContinuation(Val receiver);
  Val callWithUnrolling(Val thunk, bool isForced);
  Val force(Val promise, Val thunk);

  // Objects.cpp

  Val create(const ObjectType &type, Arguments fields);
  Val createList(Arguments items, Val tail = nullptr);
  Val createVector(Val length, Val fill);
  Val getLength(Val vector);
  Val getField(Val object, int64_t index);
  Val setField(Val object, int64_t index, Val value);
  Val getElement(Val vector, Val index);
  Val setElement(Val vector, Val index, Val value);
  /// A closure or a ratio as an object, wherever it is.
  Val fetch(Val value);
  Val isEqv(Val first, Val second);

  // Classes.cpp

  /// Has the objects of a class made in the heap. False if that means starting
  /// again.
  bool pin(Class *origin, const llvm::Twine &reason);

  // Arithmetic.cpp

  Val compute(Operator op, Val lhs, Val rhs);
  Val toFloat(Val number);
  /// Runs `next` on a value of the kind `Integer`.
  Val withInteger(Val value, Continuation next);
  Val checkSize(Val exact);

  // Foreign.cpp

  Val declareForeign(Val name, Val parameters, Val result);

  // Run.cpp

  Val runSkeleton(Val skeleton);

  // Text.cpp

  std::string describe(Val value, unsigned depth = 0);

  Program &program;
  Constants &constants;
  const SchemeOptions &options;
  Lessons &lessons;
  Arena arena;
  pe::Budget budget;
  pe::Evaluator evaluator;
  pe::ResidualBuilder &builder;
  /// How often the program has read, written or raised an error.
  int64_t transfers = 0;
  int64_t reads = 0, skeletonsMade = 0;
  bool isInStage = false;
  /// Empty where the program may read.
  llvm::StringRef whyNotToRead;
  /// The primitive that is running.
  llvm::StringRef operation;

private:
  using Frame = llvm::MutableArrayRef<Val>;
  enum class Unwinding : uint8_t { No, Failed, Again, ToActivation };
  enum class Unrolling : uint8_t { ByBudget, Forced, Forbidden };

  template <typename T>
  decltype(auto) toOperand(T &&argument) {
    if constexpr (std::is_same_v<std::decay_t<T>, PartialValue>)
      return materialize(argument);
    else
      return std::forward<T>(argument);
  }

  // Eval.cpp
  Val eval(const Node &node, Frame frame);
  Val evalBody(const Node &node, size_t first, Frame frame);
  Val evalOperands(const Node &node, size_t count, Vals values, Frame frame);
  Val evalClose(const Node &node, Frame frame);
  Val &getSlot(const Use &use, Frame frame);
  Val readVariable(const Use &use, Frame frame);
  Val defineVariable(const Use &use, Val value, Frame frame);
  void bindVariable(const Use &use, Val value, Frame frame);
  Val quote(const Syntax &datum);
  mlir::Location getLocWithCallers() const;

  // Branches.cpp
  std::optional<bool> findKnown(PartialValue condition) const;
  void assume(PartialValue condition, bool outcome);
  Val guardJumps(Val value, Continuation next);
  Val narrow(Val value, Predicate predicate);
  Val createUnion(PartialValue tag, Arguments choices);
  PartialValue getTag(size_t position, size_t count) const;
  PartialValue isOption(Val value, size_t position);
  void replay(const pe::Changes &changes);
  void leaveDeadArm(mlir::Value condition,
                    llvm::MutableArrayRef<pe::Evaluator::Arm> arms,
                    bool thenLives);
  /// A scalar that does not matter is null, and so is the result if both are.
  PartialValues chooseScalars(mlir::Value condition,
                              llvm::MutableArrayRef<pe::Evaluator::Arm> arms,
                              std::array<PartialValues, 2> scalars);
  /// A branch whose arms give scalars, and change nothing but the heap.
  PartialValues choose(PartialValue condition,
                       llvm::function_ref<PartialValues()> thenArm,
                       llvm::function_ref<PartialValues()> elseArm);
  Val mergeArms(mlir::Value condition,
                llvm::MutableArrayRef<pe::Evaluator::Arm> arms,
                Arguments results, Merge &merge);

  // Shapes.cpp
  class Widener;
  /// Makes `merge` fit `values`, any of which may be null, and the store.
  void widen(Merge &merge, Arguments values);
  /// Scalars that do not matter are null.
  void flatten(const Shape &shape, Val value, PartialValues &scalars);
  void flatten(const Variant &variant, Val value, PartialValues &scalars);
  PartialValues flatten(const Merge &merge, Arguments values);
  Val assemble(const Shape &shape, llvm::ArrayRef<PartialValue> &scalars,
               int64_t mergeSerial);
  /// Gives the values, and sets the store.
  Vals assemble(const Merge &merge, llvm::ArrayRef<PartialValue> scalars);
  llvm::SmallVector<mlir::Type> getTypes(const Merge &merge) const;
  llvm::SmallVector<mlir::Value> materialize(const Merge &merge,
                                             Arguments values);

  // Calls.cpp
  Val callPrimitive(const Primitive &primitive, Arguments arguments,
                    size_t inspected);
  Val callClosure(Val closure, Arguments arguments, bool isTail);
  /// False only if `procedure` is known not to take `count` arguments.
  bool accepts(Val procedure, size_t count) const;
  Val enter(Vals state, bool isTail);
  Val trapArity(llvm::StringRef name, size_t given, unsigned least,
                unsigned most);
  Val runBody(Activation &activation, Arguments state);
  Activation *findRunaway(Activation &activation);
  Val activate(Activation &activation);
  int64_t measure(Val value, int64_t limit);
  bool shrinks(Arguments before, Arguments after);

  // Loops.cpp
  class Loop;
  Val runLoop(Activation &activation);
  bool startRound(Merge &merge, unsigned round);

  // Functions.cpp
  mlir::StringAttr nameFunction(llvm::StringRef procedure);
  mlir::func::FuncOp appendFunction(const Lambda *lambda, mlir::StringAttr name,
                                    std::unique_ptr<mlir::Block> body,
                                    mlir::TypeRange results);
  Val buildFunction(Activation &activation, llvm::StringRef reason);
  Val callFunction(Function &function, Arguments state);

  // Foreign.cpp
  mlir::Value passToForeign(Val value, mlir::Type type);
  Val receiveFromForeign(mlir::Value result);
  Val callForeign(const ForeignType &type, Arguments arguments);

  // Run.cpp and Stages.cpp
  class Planner;
  class Run;

  // Items.cpp, Send.cpp and Receive.cpp
  class Formatter;
  class Sender;
  class Receiver;
  /// Makes `format` fit `value`, and tells whether it had to change.
  bool widen(Format &format, Val value);
  llvm::SmallVector<mlir::Type> getTypes(const Format &format) const;
  /// `value` is looked at only if it `isPresent`.
  llvm::SmallVector<mlir::Value> send(const Format &format, Val value,
                                      PartialValue isPresent);
  /// `key` tells the classes of the new objects from all others.
  Val receive(const Format &format, llvm::ArrayRef<mlir::Value> item,
              uint64_t key);

  // Objects.cpp
  Val create(const ObjectType &type, Class *origin, Arguments fields);
  Object *createStatic(const ObjectType &type, Class *origin, Arguments fields);
  Val readCell(int64_t position) const;
  void writeCell(int64_t position, Val value);
  Val peek(const Object &object, int64_t index) const;
  void poke(const Object &object, int64_t index, Val value);
  Val setInHeap(Val compound, PartialValue index, Val value,
                llvm::StringRef reason);
  Val withIndex(Val vector, Val index, Continuation next);

  // Classes.cpp
  Class *findClass(const ObjectType &type, uint64_t context);
  Class *findClass(const ObjectType &type);
  void unify(Class *first, Class *second);
  /// The position of a variant that fits `variant`, which is added if need be.
  size_t admit(Shape &shape, const Variant &variant);
  void admitLength(Class &origin, int64_t length);
  void remark(const llvm::Twine &text);

  // Heap.cpp
  struct Encoded {
    PartialValue tag, word;
  };
  PartialValue getHeapTop() const { return store.read({heapObject, 0}); }
  void setHeapTop(PartialValue top) { store.write({heapObject, 0}, top); }
  mlir::Value toIndex(PartialValue word);
  PartialValue loadWord(mlir::Value array, PartialValue address);
  void storeWord(mlir::Value array, PartialValue address, PartialValue word);
  /// Moves the end of the heap by `length` words and a header. Gives the old
  /// end, or null.
  PartialValue grow(PartialValue length);
  PartialValue reserve(PartialValue length, bool hasReferences);
  const Reference *allocate(const ObjectType &type, Class *origin,
                            PartialValue length);
  Val createInHeap(const ObjectType &type, Class *origin, Arguments fields);
  /// A loop whose body changes nothing but the heap.
  void forEachIndex(PartialValue count,
                    llvm::function_ref<void(PartialValue)> body);
  void fill(const Reference &vector, PartialValue begin, PartialValue end,
            Val value);
  Val copyToHeap(Val value);
  PartialValue getFieldAddress(const Reference &object, PartialValue index);
  Shape &getFieldShape(const Reference &object, PartialValue index);
  Encoded encode(const Reference &object, PartialValue index, Val value);
  void storeEncoded(const Reference &object, PartialValue index,
                    Encoded encoded);
  Val load(const Reference &object, PartialValue index);
  PartialValue getCollectionLimit(PartialValue top);
  PartialValues collectGarbage(PartialValue base,
                               llvm::ArrayRef<PartialValue> roots);
  /// Likewise for the scalars of `merge`, which the limit follows.
  PartialValues collectGarbage(const Merge &merge, PartialValue base,
                               PartialValues scalars);
  void needCollector();
  /// Between an object, with all that it reaches, and an array.
  mlir::Value pack(mlir::Value address);
  PartialValue unpack(mlir::Value image);

  llvm::ArrayRef<Primitive> primitives;
  mlir::MLIRContext *context;
  pe::Store &store;
  /// Their cells hold the fields that were set, the conditions that are known,
  /// and the end of the heap.
  pe::ObjectId fieldsObject, factsObject, heapObject;
  llvm::DenseMap<int64_t, Val> initialCells;
  /// The cells of promises. What they remember is not worth a merge.
  llvm::DenseSet<int64_t> memoCells;
  std::vector<Val> globals, quotations;

  Activation *active = nullptr;
  llvm::DenseMap<const Lambda *, Activation *> newest;
  /// The node, variable or quotation that is being evaluated.
  const void *site = nullptr;
  mlir::Location here;
  bool inTailCall = false;
  Unrolling unrolling = Unrolling::ByBudget;
  unsigned depth = 0, functionCount = 0;
  int64_t steps = 0, runs = 0;
  /// The serial number at the start of the innermost residual block, and of the
  /// innermost forcing of a promise.
  int64_t blockStart = 0, forceStart = 0;
  /// Whether a promise is being forced that may be forced again.
  bool isSpeculating = false;
  /// How often the program did what a promise must not do twice.
  int64_t effects = 0;

  mlir::Value words, tags;
  int64_t heapWords = 0, heapAccesses = 0, referenceStores = 0;

  Unwinding unwinding = Unwinding::No;
  Activation *abandoned = nullptr;
  llvm::StringRef whyAbandoned;
  /// Whether code was emitted that a lesson has since made wrong.
  bool isStale = false;
};

/// Whether `value` is a ratio that can be one at run time.
bool isSmallRatio(Val value);
bool isNumber(Val value);

/// Completes `module`, whose `@main` a machine has filled.
void finishModule(mlir::ModuleOp module, const SchemeOptions &options,
                  const Lessons &lessons, int64_t heapWords);

/// The symbols that emitted code refers to.
constexpr llvm::StringLiteral wordsSymbol = "heap_words",
                              tagsSymbol = "heap_tags",
                              collectorSymbol = "heap_collect",
                              packSymbol = "heap_pack",
                              exportSymbol = "heap_export",
                              importSymbol = "heap_import";

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_MACHINE_H
