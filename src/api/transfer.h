// Commands that copy and fill, for buffers, images and shared memory alike.
#pragma once

#include "api/queue.h"
#include "runtime/memory.h"

namespace heddle::api {

// One side of a transfer.
struct Place {
  Pitched box;
  // This is null for the application's memory.
  Ref<Memory> owner;

  // Throws if the pointer is null.
  static Place onHost(const void* pointer, size_t rowPitch = 0, size_t slicePitch = 0);
};

// A region is bytes, rows and slices. The two places of a copy must not overlap.
void submitCopy(const Submission& submission, cl_command_type type, const Place& to,
                const Place& from, Size3 region);
void submitFill(const Submission& submission, cl_command_type type, const Place& to, Size3 region,
                std::vector<std::byte> pattern);

void checkNoOverlap(const Pitched& first, const Pitched& second, Size3 region);

// Records the mapping, and returns the pointer. No other mapping may write the `writtenSize` bytes
// from there.
void* submitMap(const Submission& submission, cl_command_type type, Memory& memory, void* pointer,
                size_t writtenSize = 0);

}  // namespace heddle::api
