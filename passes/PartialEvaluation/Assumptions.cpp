//===- Assumptions.cpp - What holds on entry to a construct ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Assumptions.h"

using namespace mlir;
using namespace espalier::pe;

Assumptions::Assumptions(Evaluator &evaluator, Site site)
    : evaluator(evaluator), store(evaluator.store),
      key(evaluator.getPathKey(site, /*withIterations=*/true)) {
  auto known = evaluator.lessons.find(key);
  if (known == evaluator.lessons.end())
    return;
  for (auto [origin, position] : known->second.carried) {
    std::optional<ObjectId> id = store.findNewest(origin);
    if (id && (!store[*id].memref ||
               position < store[*id].memref.getType().getNumElements()))
      carried.insert({*id, position});
  }
  for (Site origin : known->second.forgotten)
    if (std::optional<ObjectId> id = store.findNewest(origin))
      forgotten.insert(*id);
  for (auto [origin, residence] : known->second.demoted)
    if (std::optional<ObjectId> id = store.findNewest(origin))
      demoted[*id] = residence;
}

void Assumptions::remember() const {
  // Objects are created anew on each run; their sites find them again.
  auto isNewest = [&](ObjectId id) {
    return store.findNewest(store[id].site) == id;
  };
  Evaluator::Lessons lessons;
  for (auto [id, position] : carried)
    if (isNewest(id))
      lessons.carried.push_back({store[id].site, position});
  for (ObjectId id : llvm::make_filter_range(forgotten, isNewest))
    lessons.forgotten.push_back(store[id].site);
  for (auto [id, residence] : demoted)
    if (isNewest(id))
      lessons.demoted.push_back({store[id].site, residence});
  evaluator.lessons[key] = std::move(lessons);
}

void Assumptions::apply() const {
  for (auto [id, residence] : demoted)
    evaluator.demote(id, residence);
  for (ObjectId id : forgotten)
    if (!store.isPromoted(id))
      evaluator.store.forget(id);
}

bool Assumptions::addDemotion(ObjectId id, Residence residence) {
  if (store[id].residence >= residence)
    return false;
  demoted[id] = std::max(demoted.lookup(id), residence);
  return true;
}

bool Assumptions::addDemotions(const Changes &changes) {
  bool added = false;
  for (auto [id, residence] : changes.demoted)
    added |= addDemotion(id, residence);
  for (auto [id, position] : changes.cells.keys())
    if (evaluator.unmergedArrays.contains(store[id].site))
      added |= addDemotion(id, Residence::InMemory);
  return added;
}

bool Assumptions::addEscape(PartialValue value) {
  std::optional<ObjectId> array = store.findArray(value);
  return array && addDemotion(*array, Residence::Escaped);
}
