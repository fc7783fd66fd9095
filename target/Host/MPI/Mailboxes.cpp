//===- Mailboxes.cpp - The two ends of a channel over MPI -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Mailboxes.h"

using namespace llvm;
using namespace espalier::host;
using namespace espalier::host::mpi;

/// Implementations send about this much without asking the receiver first.
static constexpr int64_t largestSmallItem = 4000;

/// The limits of a batch on an elastic channel.
static constexpr int64_t longestBatch = 256;
static constexpr size_t largestBatchBytes = 1 << 16;

Outbox::Outbox(const ChannelInfo &info, MPI_Comm comm, bool isStressed)
    : info(info), comm(comm), isStressed(isStressed), stride(1),
      allowance(std::max<int64_t>(info.capacity, 1)) {}

bool Outbox::movesBulk() const {
  return open.hasBulk || std::ranges::any_of(closed, &Batch::hasBulk);
}

void Outbox::send(int peer) {
  if (messageBytes <= largestSmallItem)
    return post(message, int(messageBytes), MPI_BYTE, peer, ItemTag);
  auto *words =
      new (open.memory) int64_t(divideCeil(messageBytes, sizeof(uint64_t)));
  (isStressed ? MPI_Issend : MPI_Isend)(words, sizeof(*words), MPI_BYTE, peer,
                                        SizeTag, comm,
                                        &open.requests.emplace_back());
  open.hasBulk = true;
  post(message, int(*words), MPI_UINT64_T, peer, BulkTag);
}

void Outbox::post(const void *data, int count, MPI_Datatype type, int peer,
                  Tag tag) {
  ++numSent;
  MPI_Request &request = open.requests.emplace_back();
  if (++open.count < stride.getSize() &&
      open.memory.getBytesAllocated() < largestBatchBytes) {
    MPI_Isend(data, count, type, peer, tag, comm, &request);
    return;
  }
  MPI_Issend(data, count, type, peer, tag, comm, &request);
  closed.push_back(std::exchange(open, {}));
  open.requests.reserve(stride.getSize());
}

void Outbox::retireBatch() {
  Batch &batch = closed.front();
  MPI_Waitall(int(batch.requests.size()), batch.requests.data(),
              MPI_STATUSES_IGNORE);
  numRetired += batch.count;
  if (info.isElastic && !isStressed) {
    stride.adapt(batch.count, longestBatch);
    // One batch more hides the way of a confirmation back.
    allowance = info.capacity + (stride.getSize() > 1);
  }
  closed.pop_front();
}

void Outbox::finish() {
  if (open.count != 0)
    closed.push_back(std::exchange(open, {}));
  while (!closed.empty())
    retireBatch();
}

Inbox::Inbox(const ChannelInfo &info, MPI_Comm comm, int sender)
    : sender(sender), comm(comm),
      smallBytes(info.bytes == ChannelInfo::variableSize
                     ? largestSmallItem
                     : std::min(info.bytes, largestSmallItem)),
      current(smallBytes / sizeof(Unit) + 1), next(current) {}

void Inbox::complete(const MPI_Status &status) {
  isEnd = status.MPI_TAG == EndTag;
  if (status.MPI_TAG != SizeTag) {
    state = State::Full;
    return;
  }
  int64_t words = next.front().word;
  size_t units = divideCeil(words * sizeof(uint64_t), sizeof(Unit));
  next.resize(std::max(next.size(), units));
  state = State::AwaitsBulk;
  MPI_Irecv(next.data(), int(words), MPI_UINT64_T, sender, BulkTag, comm,
            &request);
}

void Inbox::finish(int64_t numSent) {
  while (numPosted - isListening() < numSent) {
    if (hasMessage())
      take();
    listen(sender);
    poll();
  }
  if (isListening()) {
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}
