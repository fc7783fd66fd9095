//===- Resolve.cpp - Frames and closures ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier::scheme;

namespace {
class SlotResolver {
public:
  void visit(Lambda &lambda);

private:
  struct Procedure {
    Lambda &lambda;
    DenseMap<const Variable *, unsigned> slots = decltype(slots)();
  };

  void bind(Use &use);
  void find(Use &use);
  void visit(Node &node, bool isTail);
  void visitGroup(Node &node);

  Procedure *current = nullptr;
  DenseSet<const Variable *> undefined;
};
} // namespace

void SlotResolver::bind(Use &use) {
  if (!use.variable->global)
    use.slot = current->slots[use.variable] = current->lambda.frameSize++;
}

void SlotResolver::find(Use &use) {
  Variable *variable = use.variable;
  if (variable->global)
    return;
  variable->isEarly |= undefined.contains(variable);
  if (auto known = current->slots.find(variable);
      known != current->slots.end()) {
    use.slot = known->second;
    return;
  }
  bind(use);
  Lambda &lambda = current->lambda;
  if (variable->lambda && variable->lambda->group == lambda.group &&
      !variable->isBoxed()) {
    lambda.siblingSlots.push_back({use.slot, variable->lambda});
    return;
  }
  SmallVector<Use> &captures = lambda.group->captures;
  unsigned field = llvm::find_if(captures,
                                 [&](const Use &capture) {
                                   return capture.variable == variable;
                                 }) -
                   captures.begin();
  if (field == captures.size())
    captures.push_back({variable});
  lambda.fieldSlots.push_back({use.slot, field});
}

void SlotResolver::visitGroup(Node &node) {
  for (Use &use : node.uses) {
    undefined.erase(use.variable);
    find(use);
  }
  for (Lambda *member : node.group->members)
    visit(*member);
  for (Use &capture : node.group->captures)
    find(capture);
  for (Lambda *member : node.group->members)
    member->type.fieldCount = node.group->captures.size();
}

void SlotResolver::visit(Node &node, bool isTail) {
  if (node.op == Node::Close)
    return visitGroup(node);
  node.isTail = isTail;
  bool binds = node.op == Node::Body || node.op == Node::Let;
  if (binds)
    for (Use &use : node.uses)
      bind(use);
  if (node.op == Node::Body)
    for (Use &use : node.uses)
      undefined.insert(use.variable);
  for (auto [position, child] : llvm::enumerate(node.children))
    visit(*child,
          isTail && (node.op == Node::If
                         ? position != 0
                         : binds && position + 1 == node.children.size()));
  if (node.op == Node::Define)
    undefined.erase(node.uses.front().variable);
  if (!binds)
    for (Use &use : node.uses)
      find(use);
}

void SlotResolver::visit(Lambda &lambda) {
  lambda.parent = current ? &current->lambda : nullptr;
  Procedure procedure{lambda};
  llvm::SaveAndRestore inside(current, &procedure);
  for (Use &parameter : lambda.parameters)
    bind(parameter);
  visit(*lambda.body, /*isTail=*/true);
}

void espalier::scheme::resolve(Program &program) {
  SlotResolver().visit(program.main);
}
