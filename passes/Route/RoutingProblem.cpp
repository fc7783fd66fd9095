//===- RoutingProblem.cpp - The checker of routes -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Route/RoutingProblem.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"

#include <map>

using namespace espalier;

namespace {
class RouteChecker {
public:
  RouteChecker(const RoutingProblem &problem, const Routing &routing)
      : problem(problem), routing(routing) {}

  llvm::Error run();

private:
  /// Adds the cores that `tree` reaches to `holders`. False if it has an
  /// impossible hop.
  bool follow(const Tree &tree, RoutingProblem::Message message,
              std::set<Core> &holders);
  bool canActIn(Core core, unsigned scope) const;
  bool passesAlike(const Tree &tree, size_t index, unsigned kind);

  const RoutingProblem &problem;
  const Routing &routing;
  std::map<Core, std::pair<Hop, unsigned>> jobOfWire;
};
} // namespace

bool RouteChecker::canActIn(Core core, unsigned scope) const {
  const Routing::Role &role = routing.roles[core];
  if (role.isWire)
    return !problem.sites[core].root;
  if (!role.root || !problem.scopes.holds(*role.root, scope))
    return false;
  llvm::BitVector needed = problem.leading[scope];
  return !needed.reset(problem.leading[*role.root]).test(role.follows);
}

/// Whether the wire that hop `index` ends at passes the value on as it always
/// does, and only once.
bool RouteChecker::passesAlike(const Tree &tree, size_t index, unsigned kind) {
  Core wire = tree[index].to;
  if (index + 1 == tree.size() || tree[index + 1].from != wire ||
      llvm::count_if(tree, [&](Hop hop) { return hop.from == wire; }) != 1)
    return false;
  std::pair job(Hop{tree[index].from, tree[index + 1].to}, kind);
  return jobOfWire.try_emplace(wire, job).first->second == job;
}

bool RouteChecker::follow(const Tree &tree, RoutingProblem::Message message,
                          std::set<Core> &holders) {
  for (auto [index, hop] : llvm::enumerate(tree)) {
    if (!holders.contains(hop.from) ||
        !problem.mesh.areLinked(hop.from, hop.to) ||
        !holders.insert(hop.to).second || !canActIn(hop.from, message.scope) ||
        !canActIn(hop.to, message.scope) ||
        (routing.roles[hop.to].isWire &&
         !passesAlike(tree, index, message.kind)))
      return false;
  }
  std::erase_if(holders, [&](Core core) { return routing.roles[core].isWire; });
  return true;
}

llvm::Error RouteChecker::run() {
  std::vector<std::set<Core>> reached;
  for (auto [net, tree] : llvm::zip_equal(problem.nets, routing.nets)) {
    std::set<Core> &holders = reached.emplace_back(std::set{net.source});
    if (!follow(tree, net.message, holders) ||
        !llvm::set_is_subset(net.sinks, holders))
      return llvm::createStringError("a route does not reach its sinks");
    for (Hop hop : tree)
      if (hop.from != net.source && !problem.sites[hop.from].mayRelay)
        return llvm::createStringError("a core relays that may not");
  }
  for (auto [number, control] : llvm::enumerate(problem.controls)) {
    if (!control.condition)
      continue;
    std::set<Core> holders(control.condition->holders.begin(),
                           control.condition->holders.end());
    if (control.condition->net)
      llvm::set_union(holders, reached[*control.condition->net]);
    bool isInformed =
        follow(routing.conditions[number], control.condition->message, holders);
    for (auto [core, role] : llvm::enumerate(routing.roles))
      isInformed &=
          role.isWire || !role.follows[number] || holders.contains(core);
    if (!isInformed)
      return llvm::createStringError("a relay does not get a condition");
  }
  if (llvm::count_if(routing.roles, [](const Routing::Role &role) {
        return role.root.has_value();
      }) > problem.maxCores)
    return llvm::createStringError("the routes take too many cores");
  return llvm::Error::success();
}

llvm::Error espalier::check(const RoutingProblem &problem,
                            const Routing &routing) {
  return RouteChecker(problem, routing).run();
}
