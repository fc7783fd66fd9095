//===- MergeOutput.cpp - One output for several processes -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A chain of mergers leads to the one core that writes. A process goes on only
// when that core has answered, so its output precedes whatever it causes. The
// header of a request is the number of words to write, 0 when the process ends,
// or negative for a signal.
//
// A signal is an empty message from a process that writes, such as a sink's
// word that it has finished. The writing core counts signals, and the
// receiver enquires until there is one. That saves a link, which would often
// have to cross those of the output.
//
//===----------------------------------------------------------------------===//

#include "ProcessGraph.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace espalier;
using arith::CmpIPredicate;

constexpr int64_t closingHeader = 0;

static int64_t getSignalHeader(int64_t signal, bool isSent) {
  return ~(2 * signal + isSent);
}

void espalier::chooseSignals(ProcessGraph &graph,
                             SetVector<MeshProcess *> &writers) {
  SetVector<MeshProcess *> clients;
  for (MeshChannel &channel : graph.channels.values()) {
    channel.isSignal = writers.contains(channel.from) && channel.maySignal();
    if (channel.isSignal)
      clients.insert(channel.to);
  }
  clients.insert_range(writers);
  writers = std::move(clients);
}

namespace {
/// Builds a process that serves the requests on its ports 0 and 1, and passes
/// them to its port 2 unless it writes.
class Merger {
public:
  Merger(const ProcessGraph &graph, const MeshProcess &process,
         int64_t numSignals)
      : b(graph.atEndOf(process)), type(graph.outputType),
        writes(process.numPorts == 2), numSignals(numSignals) {}
  void build();

private:
  using Values = LinkBuilder::Values;
  static constexpr unsigned onward = 2;

  /// Receives a request and passes it on, or writes its number. Gives its
  /// header.
  Value take(unsigned port);
  Value countSignal(Value header);
  Value getAnswer(Value header);

  LinkBuilder b;
  Type type;
  bool writes;
  int64_t numSignals;
  Value counts;
};
} // namespace

Value Merger::take(unsigned port) {
  Value header = b.get(port);
  auto hasNumber = [&] {
    return b.test(CmpIPredicate::slt,
                  arith::SubIOp::create(b, b.constant(0), header));
  };
  if (writes) {
    b.when(numSignals == 0 ? b.test(CmpIPredicate::ne, header) : hasNumber(),
           [&] { dataflow::WriteOp::create(b, b.getNumber(port, type)); });
    return header;
  }
  b.when(b.test(CmpIPredicate::ne, header), [&] {
    b.put(onward, header);
    b.when(numSignals == 0 ? arith::ConstantOp::create(b, b.getBoolAttr(true))
                           : b.test(CmpIPredicate::sge, header),
           [&] {
             for ([[maybe_unused]] int64_t word : llvm::seq(b.countWords(type)))
               b.put(onward, b.get(port));
           });
  });
  return header;
}

/// The answer is the negated count from before.
Value Merger::countSignal(Value header) {
  Value code = arith::XOrIOp::create(b, header, b.constant(-1));
  Value index = b.toIndex(arith::ShRSIOp::create(b, code, b.constant(1)));
  Value negated = memref::LoadOp::create(b, counts, index);
  Value change = arith::SelectOp::create(
      b,
      b.test(CmpIPredicate::ne, arith::AndIOp::create(b, code, b.constant(1))),
      b.constant(-1),
      arith::ExtUIOp::create(b, b.getWordType(),
                             b.test(CmpIPredicate::slt, negated)));
  memref::StoreOp::create(b, arith::AddIOp::create(b, negated, change), counts,
                          index);
  return negated;
}

Value Merger::getAnswer(Value header) {
  if (!writes)
    return b.get(onward);
  if (numSignals == 0)
    return b.constant(0);
  return b
      .branch(
          b.test(CmpIPredicate::slt, header),
          [&] { return Values{countSignal(header)}; },
          [&] { return Values{b.constant(0)}; })
      .front();
}

void Merger::build() {
  if (writes && numSignals != 0) {
    counts = memref::AllocaOp::create(
        b, MemRefType::get(numSignals, b.getWordType()));
    for (int64_t signal : llvm::seq(numSignals))
      memref::StoreOp::create(b, b.constant(0), counts,
                              b.toIndex(b.constant(signal)));
  }
  b.repeat(b.constant(2), [&](ValueRange numOpen) {
    Value isSecond = b.test(
        CmpIPredicate::ne,
        spatial::PollOp::create(b, b.getWordType(), {0, 1}, ValueRange()));
    auto onPort = [&](function_ref<Values(unsigned)> build) {
      return b.branch(
          isSecond, [&] { return build(1); }, [&] { return build(0); });
    };
    Value header =
        onPort([&](unsigned port) { return Values{take(port)}; }).front();
    auto answer = [&] {
      Value word = getAnswer(header);
      onPort([&](unsigned port) {
        b.put(port, word);
        return Values();
      });
      return Values(numOpen);
    };
    auto close = [&] {
      return Values{arith::SubIOp::create(b, numOpen[0], b.constant(1))};
    };
    Value left = b.branch(b.test(CmpIPredicate::ne, header), answer, close)[0];
    return Values{b.test(CmpIPredicate::ne, left), left};
  });
  if (!writes)
    b.put(onward, closingHeader);
}

/// Turns the output of `writer`, and its ends of `signals`, into requests.
static void makeRequests(const ProcessGraph &graph, const MeshProcess &writer,
                         unsigned port, ArrayRef<MeshChannel *> signals) {
  for (Operation *write : writer.find<dataflow::WriteOp>()) {
    LinkBuilder b(write, graph.word);
    b.put(port, b.countWords(graph.outputType));
    b.putValue(port, getWritten(b, write, graph));
    b.get(port);
    write->erase();
  }
  for (auto [number, signal] : llvm::enumerate(signals)) {
    bool isSent = signal->from == &writer;
    if (!isSent && signal->to != &writer)
      continue;
    for (Operation *op : isSent ? signal->sends : signal->receives) {
      LinkBuilder b(op, graph.word);
      auto request = [&] {
        b.put(port, getSignalHeader(number, isSent));
        return b.get(port);
      };
      if (isSent)
        request();
      else
        b.repeat({}, [&](ValueRange) {
          return LinkBuilder::Values{b.test(CmpIPredicate::eq, request())};
        });
      op->erase();
    }
  }
  graph.atEndOf(writer).put(port, closingHeader);
}

MeshProcess &espalier::mergeOutput(ProcessGraph &graph,
                                   const SetVector<MeshProcess *> &writers) {
  auto signals = llvm::filter_to_vector(
      llvm::make_pointer_range(graph.channels.values()),
      [](MeshChannel *channel) { return channel->isSignal; });
  // The first process is the likeliest to be on the edge, as the last merger
  // is.
  SmallVector<MeshProcess *> mergers;
  MeshProcess *last = writers.back();
  for (MeshProcess *writer : llvm::drop_begin(llvm::reverse(writers))) {
    Location loc = writer->op.getLoc();
    MeshProcess &merger = graph.addProcess("output", loc);
    for (MeshProcess *client : {last, writer}) {
      unsigned port =
          graph.addLink(*client, merger, /*isDialogue=*/true, loc).first;
      if (writers.contains(client))
        makeRequests(graph, *client, port, signals);
    }
    last = mergers.emplace_back(&merger);
  }
  for (MeshProcess *merger : mergers)
    Merger(graph, *merger, signals.size()).build();
  return *last;
}
