//===- SpatialTypes.cpp - Spatial types and attributes --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Spatial/SpatialTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::spatial;

#include "espalier/Dialect/Spatial/SpatialEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "espalier/Dialect/Spatial/SpatialAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "espalier/Dialect/Spatial/SpatialTypes.cpp.inc"

void SpatialDialect::registerTypesAndAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "espalier/Dialect/Spatial/SpatialAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "espalier/Dialect/Spatial/SpatialTypes.cpp.inc"
      >();
}

std::optional<unsigned> spatial::getPartition(Type type) {
  if (auto placed = dyn_cast<PlacedType>(type))
    return placed.getPartition();
  if (auto memory = dyn_cast<MemRefType>(type))
    if (auto space =
            dyn_cast_if_present<PartitionAttr>(memory.getMemorySpace()))
      return space.getId();
  return std::nullopt;
}

LogicalResult PlacedType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 Type valueType, unsigned partition) {
  if (isa<PlacedType, BaseMemRefType>(valueType))
    return emitError() << valueType << " cannot be placed; it is not a value "
                       << "that a message can carry";
  return success();
}

LogicalResult
DistributionAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                         ArrayRef<int64_t> ends, ArrayRef<int64_t> partitions) {
  if (ends.empty() || ends.size() != partitions.size())
    return emitError() << "a distribution needs one partition for each piece, "
                       << "but has " << ends.size() << " pieces and "
                       << partitions.size() << " partitions";
  if (ends.front() <= 0 ||
      std::ranges::adjacent_find(ends, std::greater_equal<>()) != ends.end())
    return emitError() << "the ends of the pieces must be positive and rise";
  if (llvm::any_of(partitions,
                   [](int64_t id) { return id < -1 || id > INT32_MAX; }))
    return emitError() << "a partition is a 31-bit number, or -1 to infer it";
  return success();
}

//===----------------------------------------------------------------------===//
// FabricAttr
//===----------------------------------------------------------------------===//

FabricAttr spatial::getFabric(Operation *module) {
  return module->getAttrOfType<FabricAttr>(
      SpatialDialect::FabricAttrHelper::getNameStr());
}

void spatial::setFabric(Operation *module, FabricAttr fabric) {
  module->setAttr(SpatialDialect::FabricAttrHelper::getNameStr(), fabric);
}

LogicalResult FabricAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 unsigned rows, unsigned columns,
                                 unsigned capacity, bool torus, ArrayAttr dead,
                                 DictionaryAttr costs, CoordAttr input,
                                 CoordAttr output) {
  // Placement keeps a table of the distances between all pairs of cores.
  constexpr uint64_t maxCores = 4096;
  uint64_t cores = static_cast<uint64_t>(rows) * columns;
  if (cores == 0 || cores > maxCores)
    return emitError() << "a fabric has 1 to " << maxCores << " cores, not "
                       << cores;
  if (capacity == 0)
    return emitError() << "a core must hold at least one word";
  if (bool(input) != bool(output))
    return emitError() << "a fabric has both 'input' and 'output', or neither";
  SmallVector<Attribute> named(dead ? dead.getValue() : ArrayRef<Attribute>());
  if (llvm::is_contained(named, input) || llvm::is_contained(named, output))
    return emitError() << "the cores for input and output must not be dead";
  if (input)
    named.append({input, output});
  for (Attribute core : named) {
    auto coord = dyn_cast<CoordAttr>(core);
    if (!coord || coord.getRow() >= rows || coord.getColumn() >= columns)
      return emitError() << core << " is not a core of the fabric";
  }
  if (!costs)
    return success();
  for (NamedAttribute cost : costs) {
    auto words = dyn_cast<FloatAttr>(cost.getValue());
    if (!words || !words.getValue().isFinite() || words.getValue().isNegative())
      return emitError() << "the cost of " << cost.getName()
                         << " must be a number of words, such as 1.0";
  }
  return success();
}

static std::optional<double> findCost(DictionaryAttr costs, StringRef key) {
  if (auto words = costs ? costs.getAs<FloatAttr>(key) : FloatAttr())
    return words.getValueAsDouble();
  return std::nullopt;
}

double FabricAttr::getCost(StringRef opName) const {
  return findCost(getCosts(), opName)
      .value_or(findCost(getCosts(), "default").value_or(1));
}

double FabricAttr::getSharedCost(StringRef opName) const {
  return findCost(getCosts(), (opName + ".shared").str()).value_or(0);
}

std::optional<double> FabricAttr::getBankCost() const {
  return findCost(getCosts(), "spatial.bank");
}
