// What kernels ask of the library through Launch::hostCall, and the memory that both sides read.
// The built-in library includes this too, so it keeps to what C++ and OpenCL C have in common.
#pragma once

#include "protocol/abi_types.h"

// Each comment lists the service's arguments and, after a colon, its result.
enum HeddleService {
  kHeddlePrint,            // format, HeddlePrintArgument[], their number, values: 0 or -1
  kHeddleEnqueue,          // HeddleEnqueue: a CLK_ code
  kHeddleDefaultQueue,     // none: a queue, or 0
  kHeddleBlockQuery,       // block, HeddleBlockQuery, HeddleRange or 0: the answer
  kHeddleCreateUserEvent,  // none: an event
  kHeddleSetEventStatus,   // event, status
  kHeddleRetainEvent,      // event
  kHeddleReleaseEvent,     // event
  kHeddleIsValidEvent,     // event: 0 or 1
  kHeddleCaptureTimes,     // event, where to put two durations
  kHeddleRest,             // whether this is the first call of a loop that spins
  kHeddleFailAssertion,    // HeddleAssertion
};

// The first three are the addresses of strings, or 0.
struct HeddleAssertion {
  uint64_t expression;
  uint64_t file;
  uint64_t function;
  uint64_t line;
  uint64_t globalId[3];
  uint64_t localId[3];
};

// Each component of each argument of printf is one 64-bit value: a zero-extended integer, the bits
// of a double, or an address.
enum HeddlePrintKind { kHeddlePrintInteger, kHeddlePrintFloating, kHeddlePrintPointer };

struct HeddlePrintArgument {
  uint8_t kind;
  uint8_t bits;
  uint8_t components;
};

// The layout of ndrange_t. A local size of 0 leaves the choice to the device.
struct HeddleRange {
  uint32_t dimensions;
  uint64_t offset[3];
  uint64_t globalSize[3];
  uint64_t localSize[3];
};

// A block is identified by its index among the program's hidden kernels. Its kernel takes the
// address of the block literal, which starts with its own size, and then the block's local
// pointers.
struct HeddleEnqueue {
  uint64_t queue;
  uint64_t waitList;     // The address of `waitCount` events.
  uint64_t resultEvent;  // Where to put an event, or 0.
  uint64_t range;        // The address of a HeddleRange, or 0 for a marker.
  uint64_t literal;
  uint64_t localSizes;  // The address of `localCount` sizes.
  uint32_t block;
  uint32_t flags;
  uint32_t waitCount;
  uint32_t localCount;
};

enum HeddleBlockQuery {
  kHeddleMaxGroupSize,
  kHeddlePreferredGroupMultiple,
  kHeddleMaxSubGroupSize,
  kHeddleSubGroupCount,
};

// One end of a pipe. It counts packets since the pipe was made, on a cache line of its own.
struct __attribute__((aligned(128))) HeddlePipeEnd {
  uint64_t reserved;
  uint64_t committed;
  // All packets before this one are committed, so the other end may use their slots in the ring.
  uint64_t finished;
};

// A ring of `capacity` packets follows this header in memory.
struct HeddlePipe {
  uint32_t capacity;
  uint32_t packetSize;
  struct HeddlePipeEnd writing;
  struct HeddlePipeEnd reading;
};
