// What kernels ask of the library through Launch::hostCall, and the memory that both sides read.
// The built-in library includes this too, so it keeps to what C++ and OpenCL C have in common.
#pragma once

// The arguments of each, then its result.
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
};

// Each component of each argument of printf is one 64-bit value: an integer without its sign
// extended, the bits of a double, or an address.
enum HeddlePrintKind { kHeddlePrintInteger, kHeddlePrintFloating, kHeddlePrintPointer };

struct HeddlePrintArgument {
  unsigned char kind;
  unsigned char bits;
  unsigned char components;
};

// The layout of ndrange_t. A local size of 0 leaves the choice to the device.
struct HeddleRange {
  unsigned dimensions;
  unsigned long offset[3];
  unsigned long globalSize[3];
  unsigned long localSize[3];
};

// A block is known by its place among the program's hidden kernels. Its kernel takes the address
// of the block literal, which starts with its own size, and then the block's local pointers.
struct HeddleEnqueue {
  unsigned long queue;
  unsigned long waitList;     // The address of `waitCount` events.
  unsigned long resultEvent;  // Where to put an event, or 0.
  unsigned long range;        // The address of a HeddleRange, or 0 for a marker.
  unsigned long literal;
  unsigned long localSizes;  // The address of `localCount` sizes.
  unsigned block;
  unsigned flags;
  unsigned waitCount;
  unsigned localCount;
};

enum HeddleBlockQuery {
  kHeddleMaxGroupSize,
  kHeddlePreferredGroupMultiple,
  kHeddleMaxSubGroupSize,
  kHeddleSubGroupCount,
};

// One end of a pipe. It counts packets since the pipe was made, on a cache line of its own.
struct __attribute__((aligned(128))) HeddlePipeEnd {
  unsigned long reserved;
  unsigned long committed;
  // All packets before this one are committed, so the other end may have their places.
  unsigned long finished;
};

// A ring of `capacity` packets follows.
struct HeddlePipe {
  unsigned capacity;
  unsigned packetSize;
  struct HeddlePipeEnd writing;
  struct HeddlePipeEnd reading;
};
