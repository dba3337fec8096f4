// How the library launches kernels on NVIDIA's GPUs, and how they ask for its services. The
// built-in library includes this too, so it keeps to what C++ and OpenCL C have in common.
#pragma once

#include "protocol/host_services.h"

enum {
  kHeddleWarpSize = 32,
  kHeddleMaxBlockSize = 1024,
  kHeddleLocalMemorySize = 96 << 10,
  // Shared memory may start at the null pointer, so local memory starts this far into it.
  kHeddleLocalMemoryStart = 128,
  // A kernel that ignores groups runs in blocks of at most this many threads.
  kHeddleMaxRegroupedSize = 256,
};

// A kernel's first parameter. The second is its block of arguments, and its local memory is dynamic
// shared memory. A range takes several grids if it has smaller groups at its edges, or more groups
// than a grid may.
struct HeddleGrid {
  // Of this grid's first work-item and first group.
  uint64_t firstId[3];
  uint64_t firstGroup[3];

  uint64_t globalSize[3];
  uint64_t globalOffset[3];
  uint64_t groupCount[3];
  uint32_t enqueuedSize[3];
  uint32_t dimensions;

  // These serve a kernel that calls the host. The scope is the event that its children belong to.
  uint64_t log;
  uint64_t defaultQueue;
  uint64_t scope;
};

// The whole log fits in 128 MiB.
enum {
  kHeddleLogEvents = 1 << 20,
  kHeddleLogSize = 107 << 20,
};

// A kernel cannot wait for the host. It appends records to a log in the GPU's memory, and the
// library acts on them once the kernel has ended.
struct HeddleLogHeader {
  uint64_t used;
  // Where the first record that did not fit would have started.
  uint64_t end;
  // An event's handle is one more than its index.
  uint64_t eventCount;
};

struct HeddleLog {
  struct HeddleLogHeader header;
  int32_t references[kHeddleLogEvents];
  // What capture_event_profiling_info stores for an event that has ended, and else zeros.
  uint64_t durations[kHeddleLogEvents][2];
  uint64_t records[kHeddleLogSize / 8];
};

// The size counts the whole record, and is a multiple of 8. Strings are given by their offsets in
// it.
//
//   kHeddlePrint             a: the format, b: the number of arguments; then each one's
//                            HeddlePrintArgument in a word, and their values
//   kHeddleFailAssertion     then a HeddleAssertion
//   kHeddleEnqueue           a: the new event or 0, b: the scope; then a HeddleEnqueue, a
//                            HeddleRange, the wait list, the local sizes and the block literal
//   the services for events  their arguments
struct HeddleRecord {
  uint32_t service;
  uint32_t size;
  uint64_t a;
  uint64_t b;
};

// In a record, the kind of an argument of printf that is a string.
enum { kHeddlePrintString = kHeddlePrintPointer + 1 };
