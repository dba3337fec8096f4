#pragma once

#include "protocol/executable_generated.h"
#include "runtime/device.h"

namespace heddle::cpu {

// Chooses the local size of a launch that gives none. No size of `global` may be 0.
runtime::Size3 suggestLocalSize(const protocol::KernelT& kernel, const runtime::Size3& global,
                                const runtime::DeviceDescription& device, unsigned computeUnits);

}  // namespace heddle::cpu
