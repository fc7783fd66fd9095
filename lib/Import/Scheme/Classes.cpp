//===- Classes.cpp - What is learnt about objects -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Classes only ever merge, and what their fields may hold only widens. Code
// that was emitted before either is stale, so the program is evaluated until
// nothing more is learnt.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

Class &Class::getLeader() {
  Class *root = this;
  while (root->leader)
    root = root->leader;
  if (leader)
    leader = root;
  return *root;
}

Class *Machine::findClass(const ObjectType &type, uint64_t key) {
  Class *&origin = lessons.classAt[{&type, key}];
  if (!origin)
    origin = &lessons.classes.emplace_back();
  return origin;
}

Class *Machine::findClass(const ObjectType &type) {
  return findClass(type, llvm::hash_combine(active->context, site));
}

void Machine::remark(const Twine &text) {
  if (options.remarks)
    lessons.remarks.insert({here, StringAttr::get(context, text)});
}

bool Machine::pin(Class *origin, const Twine &reason) {
  Class &leader = origin->getLeader();
  if (!std::exchange(leader.isPinned, true)) {
    if (!reason.isTriviallyEmpty())
      remark(reason);
    if (leader.hasStaticObjects && unwinding != Unwinding::Failed) {
      isStale = true;
      unwinding = Unwinding::Again;
    }
  }
  return !isUnwinding();
}

void Machine::admitLength(Class &origin, int64_t length) {
  if (origin.length && origin.length != length) {
    isStale |= origin.length != Class::varyingLength;
    length = Class::varyingLength;
  }
  origin.length = length;
}

size_t Machine::admit(Shape &shape, const Variant &variant) {
  for (auto [position, known] : llvm::enumerate(shape)) {
    if (known.kind != variant.kind || known.type != variant.type)
      continue;
    bool isSame =
        known.only && variant.only && isIdentical(known.only, variant.only);
    if (!isSame && !variant.type && variant.kind > Kind::Boolean)
      continue;
    if (!isSame)
      isStale |= std::exchange(known.only, nullptr) != nullptr;
    if (variant.origin)
      unify(known.origin, variant.origin);
    return position;
  }
  isStale = true;
  shape.push_back(variant);
  // The shape outlives the values of this evaluation.
  if (variant.only && variant.kind == Kind::Integer)
    shape.back().only =
        constants.getInteger(cast<Scalar>(variant.only)->integer);
  else if (variant.kind == Kind::Exact)
    shape.back().only = constants.getExact(*cast<Exact>(variant.only)->number);
  return shape.size() - 1;
}

void Machine::unify(Class *first, Class *second) {
  Class &kept = first->getLeader(), &merged = second->getLeader();
  if (&kept == &merged)
    return;
  if (kept.isPinned || merged.isPinned) {
    pin(&kept, "");
    pin(&merged, "");
  }
  merged.leader = &kept;
  kept.hasStaticObjects |= merged.hasStaticObjects;
  isStale |= !merged.fields.empty() || merged.length;
  if (merged.length)
    admitLength(kept, *merged.length);
  // Admitting a field may merge this class again.
  for (auto [index, shape] : llvm::enumerate(merged.fields)) {
    for (const Variant &variant : shape) {
      std::deque<Shape> &fields = kept.getLeader().fields;
      fields.resize(std::max(fields.size(), index + 1));
      admit(fields[index], variant);
    }
  }
}
