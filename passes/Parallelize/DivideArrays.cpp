//===- DivideArrays.cpp - Giving each access a part of an array -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An array and all its accesses are on one core, so an unrolled loop gains only
// if its arrays are divided too: into columns, if the loops around move by
// whole rows, or else into rows. The other loops, which fill and drain the
// array, are then unrolled or cut to match.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Scopes.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Parallelize/Forms.h"

#include <numeric>

using namespace mlir;
using namespace espalier;

namespace {
/// Sees an array as rows of `width` elements.
struct Division {
  int64_t width;
  bool isByColumns;
  /// Whether each part goes to the partition of its number.
  bool isDistributed = false;

  int64_t getPart(int64_t element) const {
    return isByColumns ? llvm::mod(element, width) : element / width;
  }
  /// The part that `index` stays in, and the index within that.
  std::optional<std::pair<int64_t, LinearIndex>>
  locate(LinearIndex index) const;
};
} // namespace

std::optional<std::pair<int64_t, LinearIndex>>
Division::locate(LinearIndex index) const {
  auto [least, greatest] = index.getBounds();
  int64_t part = getPart(least);
  if (!isByColumns) {
    index.offset -= part * width;
    return getPart(greatest) == part ? std::optional(std::pair(part, index))
                                     : std::nullopt;
  }
  index.offset = (index.offset - part) / width;
  for (int64_t &factor : llvm::make_second_range(index.factors)) {
    if (factor % width != 0)
      return std::nullopt;
    factor /= width;
  }
  return std::pair(part, index);
}

/// The indices of `accesses`, if all are linear and within the array.
static std::optional<SmallVector<LinearIndex>>
analyzeAccesses(ArrayRef<Operation *> accesses, int64_t length) {
  SmallVector<LinearIndex> indices;
  for (Operation *access : accesses) {
    std::optional<LinearIndex> index = LinearIndex::analyze(getIndex(access));
    if (!index || index->getBounds().first < 0 ||
        index->getBounds().second >= length)
      return std::nullopt;
    indices.push_back(*index);
  }
  return indices;
}

/// The division that parts most of the accesses in the outermost loop that has
/// most of them.
static std::optional<Division> chooseDivision(spatial::StorageOp array) {
  llvm::MapVector<Operation *, SmallVector<Operation *>> accessesIn;
  for (Operation *access : getAccesses(array))
    if (Operation *outer = array->getBlock()->findAncestorOpInBlock(*access);
        outer != access)
      accessesIn[outer].push_back(access);
  int64_t length = array.getType().getNumElements();
  if (accessesIn.empty() || !analyzeAccesses(getAccesses(array), length))
    return std::nullopt;
  SmallVector<LinearIndex> indices = *analyzeAccesses(
      std::ranges::max_element(accessesIn, {},
                               [](auto &entry) { return entry.second.size(); })
          ->second,
      length);

  int64_t stride = 0, distance = 0;
  for (const LinearIndex &index : indices) {
    for (auto [counter, factor] : index.factors)
      stride = std::gcd(stride, factor);
    distance = std::gcd(distance, index.offset - indices.front().offset);
  }
  if (stride == 0)
    return Division{1, /*isByColumns=*/false};
  std::optional<Division> best;
  size_t mostParts = 1;
  for (Division division :
       {Division{stride, true}, Division{std::max(distance, stride), false}}) {
    std::set<int64_t> parts;
    if (llvm::all_of(indices,
                     [&](const LinearIndex &index) {
                       parts.insert(division.getPart(index.getBounds().first));
                       return division.locate(index);
                     }) &&
        parts.size() > mostParts) {
      best = division;
      mostParts = parts.size();
    }
  }
  return best;
}

/// Unrolls one loop whose counter takes an access from column to column.
static bool unrollForColumns(spatial::StorageOp array, int64_t width) {
  for (Operation *access : getAccesses(array)) {
    std::optional<LinearIndex> index = LinearIndex::analyze(getIndex(access));
    for (auto [counter, factor] :
         index.value_or(LinearIndex()).factors.takeVector()) {
      int64_t copies = width / std::gcd(width, factor);
      scf::ForOp loop = scf::getForInductionVarOwner(counter);
      if (copies > 1 && *getPasses(counter) % copies == 0 &&
          countOps(loop) * copies < maxExpandedOps) {
        unrollBy(loop, copies);
        return true;
      }
    }
  }
  return false;
}

static void matchLoops(spatial::StorageOp array, Division division) {
  if (division.isByColumns) {
    // Each nest of loops needs it once or twice.
    for (int left = 8; left > 0 && unrollForColumns(array, division.width);)
      --left;
    return;
  }
  PiecesOfArrays rows;
  for (int64_t begin = 0; begin < array.getType().getNumElements();
       begin += division.width)
    rows[array].push_back({begin, begin + division.width});
  splitLoops(array->getParentOfType<func::FuncOp>(), rows, maxExpandedOps);
}

Value espalier::buildIndex(ImplicitLocOpBuilder &b, const LinearIndex &index) {
  if (index.factors.empty())
    return arith::ConstantIndexOp::create(b, index.offset);
  Type type = index.factors.front().first.getType();
  auto constant = [&](int64_t number) -> Value {
    return arith::ConstantOp::create(b, b.getIntegerAttr(type, number));
  };
  Value sum = constant(index.offset);
  for (auto [counter, factor] : index.factors)
    sum = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(castIndex(b, counter, type),
                                      constant(factor)),
        sum);
  return castIndex(b, sum, b.getIndexType());
}

static Value createPart(spatial::StorageOp array, Division division,
                        int64_t part) {
  SmallVector<Attribute> elements;
  for (int64_t element : llvm::seq(array.getType().getNumElements()))
    if (division.getPart(element) == part)
      elements.push_back(getInitialElement(array, element));
  int64_t length = elements.size();
  Type type = array.getType().getElementType();
  Attribute space;
  if (division.isDistributed)
    space = spatial::PartitionAttr::get(array.getContext(), part);
  OpBuilder builder(array);
  return spatial::StorageOp::create(
      builder, array.getLoc(),
      MemRefType::get(length, type, AffineMap(), space),
      DenseElementsAttr::get(RankedTensorType::get(length, type), elements));
}

/// False if some access has no part of its own.
static bool divide(spatial::StorageOp array, Division division) {
  SmallVector<Operation *> accesses = getAccesses(array);
  std::optional<SmallVector<LinearIndex>> indices =
      analyzeAccesses(accesses, array.getType().getNumElements());
  if (!indices || !llvm::all_of(*indices, [&](const LinearIndex &index) {
        return division.locate(index);
      }))
    return false;
  std::map<int64_t, Value> parts;
  for (auto [access, whole] : llvm::zip(accesses, *indices)) {
    auto [part, index] = *division.locate(whole);
    if (!parts.contains(part))
      parts[part] = createPart(array, division, part);
    ImplicitLocOpBuilder b(access->getLoc(), access);
    access->setOperands(access->getNumOperands() - 2, 2,
                        {parts[part], buildIndex(b, index)});
  }
  return true;
}

static void copyTable(spatial::StorageOp table) {
  constexpr int64_t maxLength = 32, maxWords = 512;
  int64_t length = table.getType().getNumElements();
  if (!llvm::all_of(table->getUsers(), llvm::IsaPred<memref::LoadOp>) ||
      length > maxLength ||
      length * table->getResult(0).getNumUses() > maxWords)
    return;
  OpBuilder builder(table);
  for (OpOperand &use : llvm::make_early_inc_range(table->getUses()))
    use.set(builder.clone(*table)->getResult(0));
}

void espalier::divideArrays(func::FuncOp main) {
  auto getPlainArrays = [&] {
    return llvm::filter_to_vector(main.getOps<spatial::StorageOp>(),
                                  isPlainArray);
  };
  for (spatial::StorageOp array : getPlainArrays()) {
    if (std::optional<Division> division = chooseDivision(array)) {
      matchLoops(array, *division);
      divide(array, *division);
    }
  }
  llvm::for_each(getPlainArrays(), copyTable);
  eraseDeadOps(main);
}

bool espalier::distributeArrays(func::FuncOp main, unsigned blocks) {
  // A shorter block is mostly border.
  constexpr int64_t minWidth = 4;
  foldAndUnroll(main);
  bool isDivided = false;
  for (spatial::StorageOp array : llvm::filter_to_vector(
           main.getOps<spatial::StorageOp>(), isPlainArray)) {
    int64_t length = array.getType().getNumElements(), row = 1;
    std::optional<SmallVector<LinearIndex>> indices =
        analyzeAccesses(getAccesses(array), length);
    if (!indices || length < minWidth * blocks)
      continue;
    for (const LinearIndex &index : *indices)
      for (auto [counter, factor] : index.factors)
        row = std::max(row, std::abs(factor));
    Division division{
        int64_t(llvm::alignTo(llvm::divideCeil(length, blocks), row)),
        /*isByColumns=*/false, /*isDistributed=*/true};
    matchLoops(array, division);
    isDivided |= divide(array, division);
  }
  foldAndUnroll(main);
  return isDivided;
}
