//===- Mailboxes.h - The two ends of a channel over MPI -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Every send is non-blocking, and every so many is synchronous. When that one
// completes, the receiver has come for it and for all before it, so counting
// the incomplete ones bounds what is in flight without any message of our own.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_MPI_MAILBOXES_H
#define ESPALIER_TARGET_HOST_MPI_MAILBOXES_H

#include "target/Host/Calls.h"
#include "target/Host/Window.h"

#include "llvm/Support/Allocator.h"

#include <deque>
#include <mpi.h>

namespace espalier::host::mpi {

/// The tags of a channel. Channels between the same two ranks have different
/// communicators, so that a receiver can accept any tag.
enum Tag : int {
  ItemTag,
  EndTag,
  /// A large item follows the announcement of its size.
  SizeTag,
  BulkTag
};

class Outbox {
public:
  /// A large item crosses as words, which MPI counts in an `int`.
  static constexpr int64_t largestMessage = int64_t(INT_MAX) * sizeof(uint64_t);

  Outbox(const ChannelInfo &info, MPI_Comm comm, bool isStressed);

  bool hasRoom() const { return closed.size() < allowance; }
  bool movesBulk() const;

  /// Needs room.
  void *reserve(int64_t bytes) {
    messageBytes = bytes;
    return message = open.memory.Allocate(
               llvm::alignTo(bytes, sizeof(uint64_t)), messageAlignment);
  }
  void send(int peer);
  void sendEnd(int peer) { post(nullptr, 0, MPI_BYTE, peer, EndTag); }

  /// The request that confirms the oldest batch, and what is to be called when
  /// it has completed.
  MPI_Request &getRequest() { return closed.front().requests.back(); }
  void retireBatch();

  int64_t getNumSent() const { return numSent; }
  /// How many receives have to be posted for that request to complete.
  int64_t getNumNeeded() const { return numRetired + closed.front().count; }

  /// Waits for all sends, which the receiver has to be taking.
  void finish();

  const ChannelInfo &info;

private:
  /// Messages that one synchronous send confirms.
  struct Batch {
    llvm::BumpPtrAllocator memory;
    llvm::SmallVector<MPI_Request, 2> requests;
    int64_t count = 0;
    bool hasBulk = false;
  };

  void post(const void *data, int count, MPI_Datatype type, int peer, Tag tag);

  MPI_Comm comm;
  bool isStressed;
  Batch open;
  std::deque<Batch> closed;
  /// The messages of a batch.
  Window stride;
  /// How many batches may be unconfirmed.
  size_t allowance;
  int64_t numSent = 0;
  int64_t numRetired = 0;

  void *message = nullptr;
  int64_t messageBytes = 0;
};

class Inbox {
public:
  Inbox(const ChannelInfo &info, MPI_Comm comm, int sender);

  bool hasMessage() const { return state == State::Full; }
  bool isListening() const { return request != MPI_REQUEST_NULL; }
  bool movesBulk() const { return state == State::AwaitsBulk; }

  /// Posts the receive of the next message, unless that has been done.
  void listen(int peer) {
    if (state != State::Idle)
      return;
    state = State::AwaitsItem;
    ++numPosted;
    MPI_Irecv(next.data(), smallBytes, MPI_BYTE, peer, MPI_ANY_TAG, comm,
              &request);
  }

  /// The posted request, and what is to be called when it has completed.
  MPI_Request &getRequest() { return request; }
  void complete(const MPI_Status &status);

  /// Tests the posted request.
  void poll() {
    int isComplete = 0;
    MPI_Status status;
    MPI_Test(&request, &isComplete, &status);
    if (isComplete)
      complete(status);
  }

  /// Needs a message. Returns null for an end marker.
  void *take() {
    state = State::Idle;
    current.swap(next);
    return isEnd ? nullptr : current.data();
  }

  int64_t getNumPosted() const { return numPosted; }

  /// Drops what is left of `numSent` messages, and stops listening.
  void finish(int64_t numSent);

  const int sender;

private:
  enum class State : uint8_t { Idle, AwaitsItem, AwaitsBulk, Full };
  struct alignas(messageAlignment) Unit {
    int64_t word;
  };

  MPI_Comm comm;
  /// The most that the first part of a message can hold.
  int smallBytes;
  State state = State::Idle;
  bool isEnd = false;
  MPI_Request request = MPI_REQUEST_NULL;
  int64_t numPosted = 0;
  /// A select listens for the next message while the current one is in use.
  std::vector<Unit> current;
  std::vector<Unit> next;
};

} // namespace espalier::host::mpi

#endif // ESPALIER_TARGET_HOST_MPI_MAILBOXES_H
