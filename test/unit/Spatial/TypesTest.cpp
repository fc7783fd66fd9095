//===- TypesTest.cpp - Tests of the spatial dialect's types ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "gtest/gtest.h"

using namespace espalier::spatial;

TEST(SpatialTypes, PartitionOfValuesAndMemory) {
  mlir::MLIRContext context;
  context.loadDialect<SpatialDialect>();
  auto word = mlir::IntegerType::get(&context, 18);
  auto memory = mlir::MemRefType::get({4}, word, mlir::AffineMap(),
                                      PartitionAttr::get(&context, 5));
  EXPECT_EQ(getPartition(PlacedType::get(word, 3)), 3U);
  EXPECT_EQ(getPartition(memory), 5U);
  EXPECT_EQ(getPartition(word), std::nullopt);
}
