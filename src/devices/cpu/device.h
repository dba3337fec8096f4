#pragma once

#include "runtime/device.h"

namespace heddle::cpu {

// Returns one device, or as many as HEDDLE_DEVICES says, with the cores of the process shared out
// among them. Returns none if the processor is too old.
std::vector<runtime::Ref<runtime::Device>> openDevices();

}  // namespace heddle::cpu
