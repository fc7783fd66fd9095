//===- ProcessGraph.cpp - A network on its way to modules and links -------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "ProcessGraph.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace espalier;

MeshProcess &ProcessGraph::addProcess(StringRef name, Location loc) {
  ImplicitLocOpBuilder b(loc, network.getContext());
  auto process = spatial::ProcessOp::create(b, name, /*done=*/false);
  symbols.insert(process, network->getIterator());
  b.createBlock(&process.getRegion());
  auto module = ModuleOp::create(b);
  spatial::setFabric(module, spatial::getFabric(network->getParentOp()));
  b.setInsertionPointToEnd(module.getBody());
  auto main = func::FuncOp::create(b, "main", b.getFunctionType({}, {}));
  b.setInsertionPointToEnd(main.addEntryBlock());
  func::ReturnOp::create(b);
  return processes.emplace_back(MeshProcess{process, main});
}

std::pair<unsigned, unsigned> ProcessGraph::addLink(MeshProcess &from,
                                                    MeshProcess &to,
                                                    bool isDialogue,
                                                    Location loc) {
  // A port must get a core even if evaluation removes all its transfers.
  auto addPort = [&](MeshProcess &process) {
    LinkBuilder b = atStartOf(process);
    spatial::SyncOp::create(b, process.numPorts, b.constant(0));
    return process.numPorts++;
  };
  std::pair ports(addPort(from), addPort(to));
  OpBuilder builder(network);
  spatial::LinkOp::create(builder, loc, from.op.getSymName(), ports.first,
                          to.op.getSymName(), ports.second, isDialogue, word);
  return ports;
}

LinkBuilder ProcessGraph::atStartOf(const MeshProcess &process) const {
  LinkBuilder b(process.main->getLoc(), word);
  b.setInsertionPointToStart(&process.main->getRegion(0).front());
  return b;
}

LinkBuilder ProcessGraph::atEndOf(const MeshProcess &process) const {
  return {process.main->getRegion(0).front().getTerminator(), word};
}

Value espalier::getWritten(LinkBuilder &b, Operation *write,
                           const ProcessGraph &graph) {
  Value value = write->getOperand(0);
  return convertScalarToDtype(b, b.getLoc(), value, graph.outputType,
                              /*isUnsignedCast=*/value.getType().isInteger(1));
}
