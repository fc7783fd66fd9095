//===- baseline-mpi.c - Pipes and farms in plain C with MPI ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Usage: baseline-mpi pipe STAGES | farm WORKERS | nested FARMS WORKERS
//
// Speaks Espalier's protocol: a tag for the end, non-blocking sends of which
// every so many is synchronous, and a master that waits on chosen requests. It
// takes trials from standard input, and prints their results, as skeletons.py
// describes.
//
//===----------------------------------------------------------------------===//

#include "stages.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ItemTag, EndTag, FinishTag };
enum { LongestBatch = 256, NumBatches = 3, MostWorkers = 64 };
static const double batchSeconds = 16e-3;

typedef struct {
  int64_t items, sourceTime, stageTime, sinkTime;
} Trial;

typedef struct {
  int count;
  int64_t items[LongestBatch];
  MPI_Request requests[LongestBatch];
} Batch;

typedef struct {
  int peer, oldest, numClosed, stride;
  double lastRetired;
  Batch batches[NumBatches];
} Output;

static Output downstream, toWorkers[MostWorkers];

static bool hasRoom(const Output *out) {
  return out->numClosed < 1 + (out->stride > 1);
}

static MPI_Request *getConfirmation(Output *out) {
  Batch *batch = &out->batches[out->oldest];
  return &batch->requests[batch->count - 1];
}

static void retire(Output *out) {
  Batch *batch = &out->batches[out->oldest];
  MPI_Waitall(batch->count, batch->requests, MPI_STATUSES_IGNORE);
  double time = now();
  double fitting = batch->count * batchSeconds / (time - out->lastRetired);
  int most = 2 * out->stride < LongestBatch ? 2 * out->stride : LongestBatch;
  out->stride = fitting < 1 ? 1 : fitting > most ? most : (int)fitting;
  out->lastRetired = time;
  batch->count = 0;
  out->oldest = (out->oldest + 1) % NumBatches;
  --out->numClosed;
}

static void put(Output *out, int tag, int64_t item) {
  while (!hasRoom(out))
    retire(out);
  Batch *batch = &out->batches[(out->oldest + out->numClosed) % NumBatches];
  int slot = batch->count++;
  batch->items[slot] = item;
  bool closes = batch->count >= out->stride;
  (closes ? MPI_Issend : MPI_Isend)(&batch->items[slot], tag == ItemTag,
                                    MPI_INT64_T, out->peer, tag, MPI_COMM_WORLD,
                                    &batch->requests[slot]);
  out->numClosed += closes;
}

static bool get(int peer, int64_t *item) {
  MPI_Status status;
  MPI_Recv(item, 1, MPI_INT64_T, peer, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  return status.MPI_TAG == ItemTag;
}

static void finishOutput(Output *out) {
  for (Batch *batch = out->batches; batch < out->batches + NumBatches; ++batch)
    MPI_Waitall(batch->count, batch->requests, MPI_STATUSES_IGNORE);
}

static void runSource(const Trial *trial) {
  for (int64_t item = 0; item < trial->items; ++item)
    put(&downstream, ItemTag, work(trial->sourceTime, item));
  put(&downstream, EndTag, 0);
}

static void runStage(const Trial *trial, int upstream) {
  for (int64_t item; get(upstream, &item);)
    put(&downstream, ItemTag, work(trial->stageTime, item));
  put(&downstream, EndTag, 0);
}

static void runSink(const Trial *trial, int upstream) {
  uint64_t sum = 0;
  for (int64_t item; get(upstream, &item);)
    sum += (uint64_t)work(trial->sinkTime, item);
  MPI_Send(&sum, 1, MPI_UINT64_T, 0, FinishTag, MPI_COMM_WORLD);
}

static void runMaster(int upstream, int workers) {
  // The results, the input, and the confirmations of the workers.
  MPI_Request requests[2 * MostWorkers + 1];
  MPI_Request *input = &requests[workers], *confirmations = input + 1;
  MPI_Status statuses[2 * MostWorkers + 1];
  int completed[2 * MostWorkers + 1];
  int64_t results[MostWorkers], item;
  for (int i = 0; i < workers; ++i)
    MPI_Irecv(&results[i], 1, MPI_INT64_T, toWorkers[i].peer, MPI_ANY_TAG,
              MPI_COMM_WORLD, &requests[i]);
  *input = MPI_REQUEST_NULL;

  int64_t busy = 0;
  int chosen = 0;
  for (bool isOpen = true; isOpen || busy;) {
    for (int tries = workers; tries && !hasRoom(&toWorkers[chosen]); --tries)
      chosen = (chosen + 1) % workers;
    bool isFull = !hasRoom(&toWorkers[chosen]);
    if (isOpen && !isFull && *input == MPI_REQUEST_NULL)
      MPI_Irecv(&item, 1, MPI_INT64_T, upstream, MPI_ANY_TAG, MPI_COMM_WORLD,
                input);
    for (int i = 0; isFull && i < workers; ++i)
      confirmations[i] = *getConfirmation(&toWorkers[i]);
    int count;
    MPI_Waitsome(isFull ? 2 * workers + 1 : workers + 1, requests, &count,
                 completed, statuses);
    for (int k = 0; k < count; ++k) {
      int i = completed[k];
      if (i < workers) {
        put(&downstream, ItemTag, results[i]);
        --busy;
        MPI_Irecv(&results[i], 1, MPI_INT64_T, toWorkers[i].peer, MPI_ANY_TAG,
                  MPI_COMM_WORLD, &requests[i]);
      } else if (i > workers) {
        *getConfirmation(&toWorkers[i - workers - 1]) = MPI_REQUEST_NULL;
        retire(&toWorkers[i - workers - 1]);
      } else if ((isOpen = statuses[k].MPI_TAG == ItemTag)) {
        put(&toWorkers[chosen], ItemTag, item);
        ++busy;
        chosen = (chosen + 1) % workers;
      }
    }
  }
  for (int i = 0; i < workers; ++i)
    put(&toWorkers[i], EndTag, 0);
  MPI_Waitall(workers, requests, MPI_STATUSES_IGNORE);
  put(&downstream, EndTag, 0);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  // A master comes before its workers, and the sink last.
  int upstream = rank - 1, workers = 0, span = 1;
  downstream.peer = rank + 1;
  if (strcmp(argv[1], "pipe") != 0 && rank > 0) {
    int inner = argc > 3 ? atoi(argv[3]) : 0;
    int place = (rank - 2) % (inner + 1);
    if (rank == 1) {
      workers = atoi(argv[2]);
      span = inner + 1;
      downstream.peer = size - 1;
    } else if (rank == size - 1) {
      upstream = 1;
    } else {
      workers = place == 0 ? inner : 0;
      upstream = downstream.peer = place == 0 ? 1 : rank - place;
    }
  }
  downstream.stride = 1;
  for (int i = 0; i < workers; ++i) {
    toWorkers[i].peer = rank + 1 + i * span;
    toWorkers[i].stride = 1;
  }

  while (true) {
    Trial trial = {0};
    if (rank == 0 &&
        scanf("%" SCNd64 "%" SCNd64 "%" SCNd64 "%" SCNd64, &trial.items,
              &trial.sourceTime, &trial.stageTime, &trial.sinkTime) != 4)
      trial.items = 0;
    double start = now();
    MPI_Bcast(&trial, sizeof trial, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (trial.items == 0)
      break;
    if (rank == 0) {
      runSource(&trial);
      int64_t sum;
      MPI_Recv(&sum, 1, MPI_UINT64_T, size - 1, FinishTag, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
      printf("%" PRId64 "\n%.9f\n", sum, now() - start);
    } else if (rank == size - 1) {
      runSink(&trial, upstream);
    } else if (workers) {
      runMaster(upstream, workers);
    } else {
      runStage(&trial, upstream);
    }
  }
  finishOutput(&downstream);
  for (int i = 0; i < workers; ++i)
    finishOutput(&toWorkers[i]);
  MPI_Finalize();
}
