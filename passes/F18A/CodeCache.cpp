//===- CodeCache.cpp - Code for cores that were seen before ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CodeCache.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

static std::vector<uintptr_t> describe(spatial::CoreOp core,
                                       const NetworkInfo &network,
                                       const LowerToF18AOptions &options) {
  // Only a long search shares its work among the cores.
  std::vector<uintptr_t> key = {uintptr_t(options.objective), options.effort,
                                options.effort > 1 ? network.numCores
                                                   : network.numCores > 1};
  key.insert(key.end(), {network.isOrdered, network.serialReader == core});
  auto addHandle = [&](auto handle) {
    key.push_back(reinterpret_cast<uintptr_t>(handle.getAsOpaquePointer()));
  };
  DenseMap<Value, unsigned> numbers;
  auto addValues = [&](ValueRange values) {
    key.push_back(values.size());
    for (Value value : values) {
      numbers.try_emplace(value, numbers.size());
      addHandle(value.getType());
      BitFacts facts = network.facts.lookup(value);
      key.insert(key.end(), {facts.known.Zero.getZExtValue(),
                             facts.known.One.getZExtValue(),
                             facts.range.getLower().getZExtValue(),
                             facts.range.getUpper().getZExtValue()});
    }
  };

  core.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    addHandle(op->getName());
    // The names of channels and the places of banks only decide the port.
    if (auto port = network.ports.find(op); port != network.ports.end())
      key.push_back(port->second);
    else
      addHandle(op->getAttrDictionary());
    key.push_back(op->getNumOperands());
    for (Value operand : op->getOperands())
      key.push_back(numbers.at(operand));
    addValues(op->getResults());
    for (Region &region : op->getRegions()) {
      key.push_back(llvm::range_size(region.getOps()));
      addValues(region.empty() ? ValueRange() : region.getArguments());
    }
  });
  return key;
}

std::vector<Code> CodeCache::generate(ArrayRef<spatial::CoreOp> cores,
                                      const NetworkInfo &network,
                                      const LowerToF18AOptions &options) {
  SmallVector<Code *> entries;
  SmallVector<unsigned> missing;
  for (auto [index, core] : llvm::enumerate(cores)) {
    auto [entry, isNew] = known.try_emplace(describe(core, network, options));
    entries.push_back(&entry->second);
    if (isNew)
      missing.push_back(index);
  }
  if (!missing.empty())
    parallelForEach(cores.front()->getContext(), missing, [&](unsigned index) {
      *entries[index] = generateCode(cores[index], network, options);
    });
  auto codes = llvm::make_pointee_range(entries);
  return {codes.begin(), codes.end()};
}
