//===- Store.cpp - Mutable cells that can be rolled back ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/PartialEvaluation/Store.h"

using namespace mlir;
using namespace espalier::pe;

ObjectId Store::create(const Object &object) {
  ObjectId id = objects.size();
  objects.push_back({object, std::exchange(newest[object.site], id)});
  if (object.memref)
    arrays[object.memref] = id;
  return id;
}

void Store::destroyNewest() {
  const State &state = objects.back();
  newest[state.object.site] = state.previousAtSite;
  if (state.object.memref)
    arrays.erase(state.object.memref);
  objects.pop_back();
}

std::optional<ObjectId> Store::findArray(PartialValue value) const {
  auto array = arrays.find(dyn_cast_if_present<Value>(value));
  if (array == arrays.end())
    return std::nullopt;
  return array->second;
}

std::optional<ObjectId> Store::findNewest(Site site) const {
  return newest.lookup(site);
}

PartialValue Store::read(Cell cell) const {
  const State &state = objects[cell.first];
  if (auto entry = state.cells.find(cell.second); entry != state.cells.end())
    return entry->second.generation == state.generation ? entry->second.value
                                                        : nullptr;
  if (state.generation != 0 || !state.object.initial)
    return {};
  return state.object.initial.getValues<Attribute>()[cell.second];
}

void Store::write(Cell cell, PartialValue value) {
  State &state = objects[cell.first];
  auto [entry, isNew] = state.cells.try_emplace(cell.second);
  trail.push_back({cell.first, Write{cell.second, isNew ? std::nullopt
                                                        : std::optional<Entry>(
                                                              entry->second)}});
  entry->second = {value, state.generation};
}

void Store::forget(ObjectId id) {
  trail.push_back({id, Forget{}});
  ++objects[id].generation;
}

void Store::setResidence(ObjectId id, Residence residence) {
  trail.push_back({id, std::exchange(objects[id].object.residence, residence)});
}

Store::Mark Store::getMark() const {
  return {trail.size(), static_cast<ObjectId>(objects.size())};
}

Changes Store::getChanges(const Mark &mark) const {
  Changes changes;
  for (const auto &[id, change] : llvm::drop_begin(trail, mark.trail)) {
    if (id >= mark.objects)
      continue;
    if (const auto *write = std::get_if<Write>(&change))
      changes.cells[{id, write->position}] = read({id, write->position});
    else if (std::holds_alternative<Forget>(change))
      changes.forgotten.insert(id);
    else
      changes.demoted[id] = (*this)[id].residence;
  }
  return changes;
}

void Store::undo(const Undo &step) {
  State &state = objects[step.id];
  if (const auto *write = std::get_if<Write>(&step.change)) {
    if (write->previous)
      state.cells[write->position] = *write->previous;
    else
      state.cells.erase(write->position);
  } else if (const auto *residence = std::get_if<Residence>(&step.change)) {
    state.object.residence = *residence;
  } else {
    --state.generation;
  }
}

void Store::rollback(const Mark &mark) {
  for (; trail.size() > mark.trail; trail.pop_back())
    undo(trail.back());
  while (objects.size() > mark.objects)
    destroyNewest();
}
