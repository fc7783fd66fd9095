//===- RoutingProblem.h - Taking values to other cores ----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ROUTE_ROUTINGPROBLEM_H
#define ESPALIER_PASSES_ROUTE_ROUTINGPROBLEM_H

#include "passes/Common/Mesh.h"
#include "passes/Common/ScopeTree.h"
#include "passes/Common/Size.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <variant>
#include <vector>

namespace espalier {

/// Values that have to reach other cores. Links are not scarce, since messages
/// take turns in program order; the memory of the cores that relay them is.
///
/// A core's *root* is the innermost scope that holds all its work. It has to
/// follow the controls between its root and its work, and so needs their
/// conditions. A *wire*, which only passes values of one kind one way, follows
/// nothing.
struct RoutingProblem {
  /// When and what is sent.
  struct Message {
    unsigned scope = 0;
    int64_t frequency = 1;
    /// Equal for values of one type.
    unsigned kind = 0;
  };

  /// One value for some cores.
  struct Net {
    Message message;
    Core source;
    llvm::SmallVector<Core> sinks;
  };

  /// What a core must know to follow a control.
  struct Condition {
    Message message;
    /// The cores that have it before any routing.
    llvm::SmallVector<Core> holders;
    /// The net that takes it to them, whose relays then have it too.
    std::optional<unsigned> net;
  };

  /// A loop, a branch or a call.
  struct Control {
    Size size;
    std::optional<Condition> condition;
  };

  /// A core before any routing.
  struct Site {
    /// The memory that it has left for relaying.
    Size room = 0;
    /// Nothing if it has no work.
    std::optional<unsigned> root = {};
    /// The controls that it follows.
    llvm::BitVector follows = {};
    bool mayRelay = true;
  };

  Mesh mesh;
  /// If not empty, only the links from each of these to the next are used.
  std::vector<Core> track;
  std::vector<Site> sites;
  ScopeTree scopes;
  std::vector<Control> controls;
  /// For each scope, the controls on any way to it.
  std::vector<llvm::BitVector> leading = {{}};
  std::vector<Net> nets;
  /// The size of one end of one hop.
  Size transferSize = 0;
  unsigned maxCores = 0;
};

struct Hop {
  Core from;
  Core to;

  auto operator<=>(const Hop &) const = default;
};

/// Hops in an order in which each starts from a core that has the value.
using Tree = llvm::SmallVector<Hop>;

struct Routing {
  /// What routing has made of a core.
  struct Role {
    std::optional<unsigned> root;
    llvm::BitVector follows;
    bool isWire = false;
    /// The memory that relaying takes.
    Size load = 0;
  };

  std::vector<Tree> nets;
  /// For each control, how its condition reaches the relays that follow it.
  std::vector<Tree> conditions;
  std::vector<Role> roles;
  /// The sum of the loads that the cores have no room for.
  Size overflow = 0;
};

/// A value that no path can take where it is needed.
struct Blockage {
  /// The number of a net, or else of the control whose condition it is.
  unsigned number;
  bool isCondition;
  Core source;
  Core sink;
  /// The cores that may not relay and border on what can be reached. If there
  /// are none, dead cores or `maxCores` are the cause.
  std::set<Core> blockers;
};

/// Fails unless all hops are links, every sink is reached, and every core can
/// tell when to make its hops.
llvm::Error check(const RoutingProblem &problem, const Routing &routing);

/// Routes by negotiated congestion. The answer may still overflow.
std::variant<Routing, Blockage>
routeByNegotiation(const RoutingProblem &problem);

} // namespace espalier

#endif // ESPALIER_PASSES_ROUTE_ROUTINGPROBLEM_H
