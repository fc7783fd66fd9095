//===- RoutingProblem.h - Routing as plain data ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ROUTE_ROUTINGPROBLEM_H
#define ESPALIER_PASSES_ROUTE_ROUTINGPROBLEM_H

#include "passes/Common/Mesh.h"
#include "passes/Common/Size.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace espalier {

/// Values that have to reach other cores. Links are not scarce, since messages
/// take turns in program order; the memory of the cores that relay them is.
struct RoutingProblem {
  /// One value for some cores.
  struct Net {
    /// The innermost scope around it.
    unsigned scope;
    Core source;
    llvm::SmallVector<Core> sinks;
    int64_t frequency;
  };

  /// What every core of a scope must know to follow it.
  struct Condition {
    /// Where it is sent: in the scope's parent, or in the scope itself.
    unsigned scope;
    /// The cores that have it before any routing.
    llvm::SmallVector<Core> holders;
    /// The net that takes it to them, whose relays then have it too.
    std::optional<unsigned> net;
    int64_t frequency;
  };

  /// A loop or a branch. A core that relays inside it has to repeat it.
  struct Scope {
    unsigned parent;
    Size size;
    /// The cores that take part before any routing.
    llvm::SmallVector<Core> members;
    std::optional<Condition> condition;
  };

  Mesh mesh;
  /// Parents come first, and scope 0 is the whole program.
  std::vector<Scope> scopes;
  std::vector<Net> nets;
  /// The memory that each core has left for relaying.
  std::vector<Size> room;
  /// The size of one end of one hop.
  Size transferSize = 0;
  unsigned maxCores = 0;
};

struct Hop {
  Core from;
  Core to;
};

/// Hops in an order in which each starts from a core that has the value.
using Tree = llvm::SmallVector<Hop>;

struct Routing {
  std::vector<Tree> nets;
  /// For each scope, how its condition reaches the relays that joined it.
  std::vector<Tree> conditions;
  /// The memory that relaying takes on each core.
  std::vector<Size> load;
};

/// Fails unless all hops are links, and every sink and every core of a scope
/// is reached.
llvm::Error check(const RoutingProblem &problem, const Routing &routing);

/// Routes by negotiated congestion. The answer may still exceed some core's
/// room. Fails only if `maxCores` leaves no path.
llvm::Expected<Routing> routeByNegotiation(const RoutingProblem &problem);

} // namespace espalier

#endif // ESPALIER_PASSES_ROUTE_ROUTINGPROBLEM_H
