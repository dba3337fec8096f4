// What the commands that copy and fill share, for buffers, images and shared memory alike.
#pragma once

#include "api/command_buffer.h"
#include "api/queue.h"
#include "runtime/transfers.h"

namespace heddle::api {

// Where a command will run, whether it is enqueued or recorded.
struct Setting {
  Setting(const Submission& submission)
      : context(submission.context()), device(submission.device()) {}
  Setting(const Recorder& recorder) : context(recorder.context()), device(recorder.device()) {}

  Context& context;
  Device& device;
};

// Throws if the pointer is null.
Place placeOnHost(const void* pointer, size_t rowPitch = 0, size_t slicePitch = 0);

// Returns the copy, or throws if its two sides overlap.
Copy withoutOverlap(Copy copy);

// Records the mapping, and returns its pointer. The host may write the region unless `flags` is
// CL_MAP_READ.
void* submitMap(const Submission& submission, cl_command_type type, const Place& place,
                Size3 region, cl_map_flags flags);

}  // namespace heddle::api
