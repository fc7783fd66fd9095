//===- Store.h - Mutable cells that can be rolled back --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_STORE_H
#define ESPALIER_PASSES_PARTIALEVALUATION_STORE_H

#include "espalier/Passes/PartialEvaluation/ResidualBuilder.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include <map>
#include <variant>

namespace espalier::pe {

/// Names a place in the source: a node, and a number for its parts. Sites are
/// only compared for equality.
using Site = std::pair<const void *, unsigned>;

using ObjectId = unsigned;

/// An object and a position in it.
using Cell = std::pair<ObjectId, int64_t>;

/// Where the contents of an object are. An object only moves down this list.
enum class Residence : uint8_t {
  /// In its cells alone, which become SSA values.
  Promoted,
  /// In memory that only its own memref reaches. Cells tell what is known.
  InMemory,
  /// In memory that anything may reach.
  Escaped,
  /// In memory that is never written.
  Constant,
};

/// A variable or an array.
struct Object {
  Site site;
  /// The residual memory of an array, which is unused while it is promoted.
  mlir::TypedValue<mlir::MemRefType> memref = {};
  /// The contents before any write, if they are known.
  mlir::DenseElementsAttr initial = {};
  Residence residence = Residence::Promoted;
};

/// What happened since a mark to the objects that existed then.
struct Changes {
  /// The cells written, and what they hold now.
  llvm::MapVector<Cell, PartialValue> cells;
  llvm::SetVector<ObjectId> forgotten;
  llvm::MapVector<ObjectId, Residence> demoted;
};

/// Objects made of cells. Only cells that were written take space, and undoing
/// a change costs as much as making it.
class Store {
public:
  ObjectId create(const Object &object);
  const Object &operator[](ObjectId id) const { return objects[id].object; }
  bool isPromoted(ObjectId id) const {
    return (*this)[id].residence == Residence::Promoted;
  }

  /// The array that `value` is the memref of.
  std::optional<ObjectId> findArray(PartialValue value) const;
  /// The newest object that was created at `site`.
  std::optional<ObjectId> findNewest(Site site) const;

  /// Null if the cell is unknown or, in a promoted object, was never set.
  PartialValue read(Cell cell) const;
  void write(Cell cell, PartialValue value);
  /// Makes every cell of an object unknown.
  void forget(ObjectId id);
  void setResidence(ObjectId id, Residence residence);

  /// The cells of a promoted object that were written, in order.
  auto getWrittenPositions(ObjectId id) const {
    return llvm::make_first_range(objects[id].cells);
  }
  size_t countWritten(ObjectId id) const { return objects[id].cells.size(); }

  struct Mark {
    size_t trail;
    ObjectId objects;
  };
  Mark getMark() const;
  Changes getChanges(const Mark &mark) const;
  /// Undoes everything since `mark`, and destroys the objects created since.
  void rollback(const Mark &mark);

private:
  struct Entry {
    PartialValue value;
    /// The entry counts only while its object is in this generation.
    unsigned generation;
  };
  struct State {
    Object object;
    std::optional<ObjectId> previousAtSite;
    unsigned generation = 0;
    std::map<int64_t, Entry> cells = {};
  };
  struct Write {
    int64_t position;
    std::optional<Entry> previous;
  };
  struct Forget {};
  struct Undo {
    ObjectId id;
    std::variant<Write, Forget, Residence> change;
  };

  void undo(const Undo &step);
  void destroyNewest();

  std::vector<State> objects;
  std::vector<Undo> trail;
  llvm::DenseMap<mlir::Value, ObjectId> arrays;
  llvm::DenseMap<Site, std::optional<ObjectId>> newest;
};

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_STORE_H
