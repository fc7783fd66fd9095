//===- RoutingProblem.cpp - The checker of routes -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Route/RoutingProblem.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"

#include <set>

using namespace espalier;

/// Adds the cores that `tree` reaches to `holders`, and all that it touches to
/// `members`. False if it has an impossible hop.
static bool follow(const Mesh &mesh, const Tree &tree, std::set<Core> &holders,
                   std::set<Core> &members) {
  return llvm::all_of(tree, [&](Hop hop) {
    members.insert({hop.from, hop.to});
    return hop.to < mesh.size() && holders.contains(hop.from) &&
           mesh.distance(hop.from, hop.to) == 1 &&
           holders.insert(hop.to).second;
  });
}

llvm::Error espalier::check(const RoutingProblem &problem,
                            const Routing &routing) {
  std::vector<std::set<Core>> members, reached;
  for (const RoutingProblem::Scope &scope : problem.scopes)
    members.emplace_back(scope.members.begin(), scope.members.end());
  for (auto [net, tree] : llvm::zip_equal(problem.nets, routing.nets)) {
    std::set<Core> &holders = reached.emplace_back(std::set{net.source});
    if (!follow(problem.mesh, tree, holders, members[net.scope]) ||
        !llvm::set_is_subset(net.sinks, holders))
      return llvm::createStringError("a route does not reach its sinks");
  }
  for (size_t number = problem.scopes.size() - 1; number > 0; --number) {
    const RoutingProblem::Scope &scope = problem.scopes[number];
    if (const auto &condition = scope.condition) {
      std::set<Core> holders(condition->holders.begin(),
                             condition->holders.end());
      if (condition->net)
        llvm::set_union(holders, reached[*condition->net]);
      if (!follow(problem.mesh, routing.conditions[number], holders,
                  members[condition->scope]) ||
          !llvm::set_is_subset(members[number], holders))
        return llvm::createStringError("a relay does not get a condition");
    }
    llvm::set_union(members[scope.parent], members[number]);
  }
  if (members.front().size() > problem.maxCores)
    return llvm::createStringError("the routes take too many cores");
  return llvm::Error::success();
}
