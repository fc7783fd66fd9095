//===- OutlineRepeats.cpp - Subroutines for repeats -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Partial evaluation leaves ops in the order in which they ran, so the copies
// of a subgraph are runs of consecutive ops. A hash of every run of one length,
// over its ops and the edges within it, takes linear time. Runs with equal
// hashes are then compared exactly, and extended for as long as they agree.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"

#include "espalier/Passes/Select/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "passes/Common/Outline.h"

#include "llvm/Support/xxhash.h"
#include <list>

namespace espalier {
#define GEN_PASS_DEF_OUTLINEREPEATS
#include "espalier/Passes/Select/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

namespace {
/// An op, with all that it holds.
struct Item {
  Operation *op = nullptr;
  /// Equal for ops that differ only in their inputs.
  uint64_t kind = 0;
  size_t cost = 0;
  SmallVector<OpOperand *, 2> inputs = {};
  /// For each input, how many items back it is defined, or 0, and as which
  /// result.
  SmallVector<std::pair<size_t, unsigned>, 2> sources = {};
};

/// Runs of items that are isomorphic.
struct Repeat {
  SmallVector<size_t> starts;
  size_t length = 0;
  int64_t saving = 0;
};

class RepeatFinder {
public:
  explicit RepeatFinder(ModuleOp module);

  Repeat findBest() const;

  /// The runs as subgraphs whose inputs and outputs correspond.
  SmallVector<Subgraph> getSubgraphs(const Repeat &repeat) const;

private:
  Item describe(Operation *op);
  std::vector<uint64_t> hashRuns(size_t length) const;
  bool agree(size_t first, size_t second, size_t offset) const;
  Repeat verify(ArrayRef<size_t> starts, size_t length) const;

  std::vector<Item> items;
  DenseMap<Operation *, size_t> positions;
  std::map<std::vector<const void *>, uint64_t> kinds;
};
} // namespace

/// An array that crosses a call becomes a pointer, and a stream op a queue's.
static bool mayMove(Operation *op) {
  return !op->hasTrait<OpTrait::IsTerminator>() &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>) &&
         (isa<func::CallOp>(op) || !mayUseStreams(op));
}

Item RepeatFinder::describe(Operation *op) {
  Item item = {.op = op, .cost = estimateAll(op)};
  std::vector<const void *> shape;
  auto addNumber = [&](size_t number) {
    shape.push_back(
        Builder(op).getIndexAttr(int64_t(number)).getAsOpaquePointer());
  };
  DenseMap<Value, size_t> inner;
  op->walk<WalkOrder::PreOrder>([&](Operation *part) {
    shape.push_back(part->getName().getAsOpaquePointer());
    shape.push_back(part->getAttrDictionary().getAsOpaquePointer());
    for (OpOperand &operand : part->getOpOperands()) {
      shape.push_back(operand.get().getType().getAsOpaquePointer());
      addNumber(inner.lookup(operand.get()));
      if (!inner.contains(operand.get()))
        item.inputs.push_back(&operand);
    }
    SmallVector<Value> defined(part->getResults());
    for (Region &region : part->getRegions()) {
      addNumber(region.getBlocks().size());
      llvm::append_range(defined,
                         region.empty() ? ValueRange() : region.getArguments());
    }
    for (Value value : defined) {
      shape.push_back(value.getType().getAsOpaquePointer());
      inner.try_emplace(value, inner.size() + 1);
    }
  });
  if (!mayMove(op))
    shape.push_back(op);
  item.kind = kinds.try_emplace(std::move(shape), kinds.size()).first->second;
  for (OpOperand *input : item.inputs) {
    auto result = dyn_cast<OpResult>(input->get());
    bool isItem = result && result.getParentBlock() == op->getBlock() &&
                  positions.contains(result.getOwner());
    item.sources.emplace_back(
        isItem ? items.size() - positions.at(result.getOwner()) : 0,
        isItem ? result.getResultNumber() : 0);
  }
  return item;
}

/// A terminator is unlike any other item, so no run leaves its block.
RepeatFinder::RepeatFinder(ModuleOp module) {
  module.walk([&](Block *block) {
    if (block == module.getBody())
      return;
    for (Operation &op : *block) {
      if (op.hasTrait<OpTrait::ConstantLike>())
        continue;
      positions[&op] = items.size();
      items.push_back(describe(&op));
    }
  });
}

static uint64_t mixNumbers(ArrayRef<uint64_t> numbers) {
  return llvm::xxh3_64bits(
      {reinterpret_cast<const uint8_t *>(numbers.data()), 8 * numbers.size()});
}

std::vector<uint64_t> RepeatFinder::hashRuns(size_t length) const {
  // An item and each of its edges count for a range of starts, with a power of
  // `base` for the item's position. Another power then cancels the start's own.
  constexpr uint64_t base = 0x9E3779B97F4A7C15;
  std::vector<uint64_t> hashes(items.size() + 1);
  uint64_t power = 1;
  for (auto [position, item] : llvm::enumerate(items)) {
    auto add = [&](size_t distance, uint64_t hash) {
      hashes[position + 1 - std::min(length, position + 1)] += hash * power;
      hashes[position + 1 - distance] -= hash * power;
    };
    add(0, mixNumbers(item.kind));
    for (auto [slot, source] : llvm::enumerate(item.sources))
      if (source.first != 0 && source.first < length)
        add(source.first, mixNumbers({slot, source.first, source.second}));
    power *= base;
  }
  std::partial_sum(hashes.begin(), hashes.end(), hashes.begin());
  power = 1;
  for (uint64_t &hash : llvm::reverse(hashes))
    hash *= std::exchange(power, power * base);
  hashes.resize(items.size() + 1 - length);
  return hashes;
}

/// Whether the runs from two starts have the same item at `offset`.
bool RepeatFinder::agree(size_t first, size_t second, size_t offset) const {
  const Item &a = items[first + offset], &b = items[second + offset];
  auto isInside = [&](auto source) {
    return source.first != 0 && source.first <= offset;
  };
  return a.kind == b.kind &&
         llvm::equal(a.sources, b.sources, [&](auto x, auto y) {
           return x == y || (!isInside(x) && !isInside(y));
         });
}

Repeat RepeatFinder::verify(ArrayRef<size_t> starts, size_t length) const {
  Repeat repeat = {{starts.front()}, length};
  for (size_t start : starts.drop_front())
    if (start >= repeat.starts.back() + length &&
        llvm::all_of(llvm::seq(length), [&](size_t offset) {
          return agree(starts.front(), start, offset);
        }))
      repeat.starts.push_back(start);
  if (repeat.starts.size() == 1)
    return {};
  auto extends = [&](auto neighbours) {
    auto [before, start] = neighbours;
    return before + repeat.length < start &&
           agree(before, start, repeat.length);
  };
  while (llvm::all_of(llvm::zip(repeat.starts, llvm::drop_begin(repeat.starts)),
                      extends))
    ++repeat.length;

  // A call drains the pipelines, and moves about two values a cycle.
  constexpr size_t callCost = 12;
  Subgraph first = getSubgraphs(repeat).front();
  size_t cost = 0,
         overhead = callCost + first.inputs.size() + first.outputs.size();
  for (size_t offset : llvm::seq(repeat.length))
    cost += items[starts.front() + offset].cost;
  repeat.saving = int64_t((repeat.starts.size() - 1) * cost) -
                  int64_t((repeat.starts.size() + 1) * overhead);
  return repeat;
}

Repeat RepeatFinder::findBest() const {
  constexpr size_t shortest = 8, candidatesEach = 8;
  Repeat best;
  for (size_t length = llvm::bit_floor(items.size() / 2); length >= shortest;
       length /= 2) {
    llvm::MapVector<uint64_t, SmallVector<size_t, 1>> groups;
    for (auto [start, hash] : llvm::enumerate(hashRuns(length))) {
      // Half of the values keep clear of those that the map reserves.
      SmallVector<size_t, 1> &starts = groups[hash >> 1];
      if (starts.empty() || start >= starts.back() + length)
        starts.push_back(start);
    }
    auto candidates = groups.takeVector();
    llvm::stable_sort(candidates, [](const auto &a, const auto &b) {
      return a.second.size() > b.second.size();
    });
    // Most groups are only a later part of one that has been tried.
    llvm::BitVector isTried(items.size());
    size_t tried = 0;
    for (const auto &[hash, starts] : candidates) {
      if (starts.size() == 1 || tried == candidatesEach)
        break;
      if (isTried[starts.front()])
        continue;
      ++tried;
      Repeat repeat = verify(starts, length);
      for (size_t start : repeat.starts)
        isTried.set(start, start + repeat.length);
      // Of two that save about the same, the longer runs faster.
      if (repeat.saving > best.saving + best.saving / 4)
        best = std::move(repeat);
    }
  }
  return best;
}

SmallVector<Subgraph> RepeatFinder::getSubgraphs(const Repeat &repeat) const {
  SmallVector<Subgraph> subgraphs;
  DenseSet<Value> usedOutside;
  for (size_t start : repeat.starts) {
    Subgraph &subgraph = subgraphs.emplace_back(
        llvm::map_to_vector(ArrayRef(items).slice(start, repeat.length),
                            [](const Item &item) { return item.op; }));
    usedOutside.insert_range(subgraph.outputs);
    subgraph.inputs.clear();
    subgraph.inputUses.clear();
    subgraph.outputs.clear();
  }
  auto gather = [&](size_t offset, auto get) {
    return llvm::map_to_vector(repeat.starts, [&](size_t start) -> Value {
      return get(items[start + offset]);
    });
  };
  DenseMap<ArrayRef<Value>, unsigned> parameters;
  std::list<SmallVector<Value>> storage;
  for (size_t offset : llvm::seq(repeat.length)) {
    const Item &model = items[repeat.starts.front() + offset];
    for (auto [slot, source] : llvm::enumerate(model.sources)) {
      if (source.first != 0 && source.first <= offset)
        continue;
      ArrayRef<Value> values = storage.emplace_back(gather(
          offset, [&](const Item &item) { return item.inputs[slot]->get(); }));
      if (llvm::all_equal(values) &&
          (matchPattern(values.front(), m_Constant()) ||
           values.front().getDefiningOp<memref::GetGlobalOp>()))
        continue;
      auto [entry, isNew] = parameters.try_emplace(values, parameters.size());
      subgraphs.front().inputUses.emplace_back(model.inputs[slot],
                                               entry->second);
      if (isNew)
        for (auto [subgraph, value] : llvm::zip_equal(subgraphs, values))
          subgraph.inputs.push_back(value);
    }
    for (unsigned number : llvm::seq(model.op->getNumResults())) {
      auto values = gather(
          offset, [&](const Item &item) { return item.op->getResult(number); });
      if (llvm::any_of(
              values, [&](Value value) { return usedOutside.contains(value); }))
        for (auto [subgraph, value] : llvm::zip_equal(subgraphs, values))
          subgraph.outputs.push_back(value);
    }
  }
  return subgraphs;
}

/// As an argument, a global would have to be in the bank of the pointers.
static void nameGlobalsInside(func::FuncOp function) {
  auto entry = OpBuilder::atBlockBegin(&function.front());
  function.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      if (auto global = operand.get().getDefiningOp<memref::GetGlobalOp>();
          global && !function->isAncestor(global))
        operand.set(entry.clone(*global)->getResult(0));
  });
}

namespace {
struct OutlineRepeatsPass
    : espalier::impl::OutlineRepeatsBase<OutlineRepeatsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    while (estimateAll(module) > maxOperations) {
      RepeatFinder finder(module);
      Repeat repeat = finder.findBest();
      if (repeat.saving <= 0)
        return;
      SmallVector<Subgraph> subgraphs = finder.getSubgraphs(repeat);
      func::FuncOp function =
          subgraphs.front().createFunction("repeat", symbols);
      nameGlobalsInside(function);
      // A later run may take what an earlier one gives, so all calls come
      // first.
      auto calls = llvm::map_to_vector(subgraphs, [&](Subgraph &subgraph) {
        return subgraph.addCall(function);
      });
      for (auto [subgraph, call] : llvm::zip_equal(subgraphs, calls))
        subgraph.replaceBy(call);
    }
  }
};
} // namespace
