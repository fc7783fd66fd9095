//===- Program.h - A checked Chlorophyll program ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Names are resolved, modules instantiated, literals scaled, constants folded
// and partitions numbered, so emitting it cannot fail.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_PROGRAM_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_PROGRAM_H

#include "Language.h"

#include "espalier/Target/GA144/ISA.h"
#include "mlir/IR/Location.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace espalier::chlorophyll {

struct Variable;

/// The numbers from `begin` up to, but without, `end`.
struct Interval {
  int64_t begin = 0, end = 0;

  bool empty() const { return end <= begin; }
  int64_t size() const { return end - begin; }
};

/// How one tuple element of a variable is spread: the indices below `ends[i]`
/// that no earlier piece holds are in `partitions[i]`.
struct Distribution {
  llvm::SmallVector<int64_t, 1> ends;
  llvm::SmallVector<int64_t, 1> partitions;
  /// If set, the value of this loop counter picks the place, not an index.
  Variable *selector = nullptr;

  static Distribution whole(int64_t partition, int64_t length = 1) {
    return {{length}, {partition}};
  }
  bool isPlaced() const {
    return llvm::any_of(partitions, [](int64_t p) { return p != unplaced; });
  }
  /// The partition that holds `index`, or without one the whole variable.
  int64_t getPartition(std::optional<int64_t> index = std::nullopt) const {
    if (!index)
      return llvm::all_equal(partitions) ? partitions.front() : unplaced;
    size_t piece = llvm::upper_bound(ends, *index) - ends.begin();
    return piece < ends.size() ? partitions[piece] : unplaced;
  }
};

/// One for each element of a tuple.
using Places = llvm::SmallVector<Distribution, 0>;

struct Variable {
  enum class Kind : uint8_t {
    Global,
    Local,
    /// A name for a value, without storage, such as a loop's counter.
    Bound,
  };

  Kind kind;
  mlir::Location loc;
  std::string name;
  DataType type;
  /// Absent for a scalar.
  std::optional<int64_t> length;
  /// One for each tuple element.
  llvm::SmallVector<Distribution, 1> distributions;
  /// The words of a constant initialiser, tuple after tuple. The rest are zero.
  std::vector<int64_t> initialWords;
  bool isConst = false;
  bool isAssigned = false;
  /// What the copy in each piece of a ghost array holds, by tuple element.
  /// Empty if the array is kept once.
  std::vector<std::vector<Interval>> copies;
  /// The values of a loop's counter, if they are known and there are any.
  std::optional<Interval> range;
  /// The values within `range` at which a new part of the loop begins.
  std::set<int64_t> cuts;

  std::string getName(unsigned element) const {
    return type.width == 1 ? name : name + "::" + std::to_string(element);
  }
  void cutAt(int64_t value) {
    if (value > range->begin && value < range->end)
      cuts.insert(value);
  }
};

/// The name that something in `instance` has in the whole program.
inline std::string qualify(llvm::StringRef instance, llvm::StringRef name) {
  return instance.empty() ? name.str() : (instance + "." + name).str();
}

struct Expr;
struct Function;
using ExprPtr = std::unique_ptr<Expr>;

/// Where an operand has one word and the expression more, that word is
/// repeated.
struct Expr {
  enum class Kind : uint8_t {
    Constant, ///< `value`
    Load,     ///< `variable::element[operand]`; `variable` is not optional
    Read,     ///< The next input.
    Write,    ///< Outputs the operand.
    Call,     ///< `callee(operands)`
    Binary,   ///< `lhs op rhs`, computed in `places`; `a * a` has one operand
    Conditional, ///< `condition ? lhs : rhs`
    Tuple,       ///< The words of all operands.
    Element,     ///< `operand::element`
    Send,        ///< The operand, delivered to `places`.
    /// Stores the second operand where the first, a load, reads, and gives it.
    /// The old value is bound to `variable`, if there is one.
    Assign,
    Exchange, ///< Like `Assign`, but gives the old value.
    /// Sets `variable` to the first operand, and then to the second, a call,
    /// for each value of `counter`.
    Reduce,
    // These run on `node`.
    SetIo,   ///< Writes the operand to the io register.
    ReadPin, ///< The pin numbered `value`.
    AwaitPin,
    ReadAnalog,
    /// A micro-loop of `value` nops that counts the first operand down, inside
    /// a loop for each further operand.
    Delay,
  };

  Kind kind;
  mlir::Location loc;
  DataType type;
  Operator op = Operator::Add;
  int64_t value = 0;
  Variable *variable = nullptr;
  Variable *counter = nullptr;
  std::optional<unsigned> element;
  const Function *callee = nullptr;
  std::vector<ExprPtr> operands;
  /// Empty if there is no annotation.
  Places places;
  /// For each word that is loaded from a ghost array, the number of its piece
  /// in place of a partition.
  Places pieces;
  ga144::NodeId node;

  /// The tuple element of `variable` that a load takes a word from.
  unsigned getElement(unsigned word) const {
    return element.value_or(variable->type.width > 1 ? word : 0);
  }

  std::optional<int64_t> getConstant() const {
    return kind == Kind::Constant ? std::optional(value) : std::nullopt;
  }
  bool isConstantOrTuple() const {
    return kind == Kind::Constant ||
           (kind == Kind::Tuple &&
            llvm::all_of(operands, [](const ExprPtr &element) {
              return element->kind == Kind::Constant;
            }));
  }
};

struct Stmt;

/// How control can leave some statements.
struct Exits {
  bool returns = false;
  bool fallsThrough = true;
};

/// Holds no statement that control cannot reach from the one before.
struct Body {
  std::vector<Stmt> statements;
  Exits exits;
};

struct Stmt {
  enum class Kind : uint8_t {
    Declare,  ///< Sets `variable` to `value`, or else to its initial words.
    Evaluate, ///< Evaluates `value`.
    If,       ///< Runs `body` if `value`, and else `otherwise`.
    While,    ///< Runs `body` while `value`.
    /// Runs `body` for each `variable` from `value`, until `limit` or else
    /// `tripCount` times.
    For,
    /// A `For` that assigns a `map`.
    Map,
    Return, ///< Returns `value`, if there is one.
    /// Promises that `value`, a load or a comparison, lies within `promised`.
    Assume,
  };

  Kind kind;
  mlir::Location loc;
  Variable *variable = nullptr;
  ExprPtr value, limit;
  int64_t tripCount = 0;
  Body body, otherwise;
  Exits exits;
  Interval promised;
};

/// Where an `extern` function is written.
struct Assembly {
  std::string file, text, word;
};

struct Function {
  mlir::Location loc;
  std::string name;
  llvm::SmallVector<Variable *> parameters;
  /// Holds what is to be returned. It has the result's type and places.
  Variable *result = nullptr;
  Body body;
  std::optional<Assembly> assembly;
  /// The name of the instance that it belongs to, if any.
  llvm::StringRef instance;
  bool isActor = false;
};

struct Pin {
  mlir::Location loc;
  ga144::NodeId node;
};

struct Confinement {
  mlir::Location loc;
  std::vector<ga144::NodeId> nodes;
  /// Whether the partition only gathers what has no place.
  bool isDivisible;
};

struct Program {
  mlir::Location loc;
  // Deques, because expressions point into them.
  std::deque<Variable> variables;
  std::deque<Function> functions;
  const Function *main = nullptr;
  // By partition.
  std::map<int64_t, Pin> pins;
  std::map<int64_t, Confinement> confinements;
  std::map<int64_t, mlir::Location> noRelays;
  /// Above every partition in use.
  int64_t firstFreePartition = 0;
};

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_PROGRAM_H
