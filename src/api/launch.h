// The checks of a launch, whether it is enqueued or recorded.
#pragma once

#include "api/handles.h"
#include "runtime/range.h"

namespace heddle::api {

// Without a global size the range is empty.
Range readRange(cl_uint dimensions, const size_t* offset, const size_t* global);

// Returns the range with its local size. The device chooses one if `local` is null.
Range checkLaunch(const Kernel& kernel, const Device& device, const Range& range,
                  const size_t* local);

}  // namespace heddle::api
