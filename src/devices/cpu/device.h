#pragma once

#include "runtime/device.h"

namespace heddle::cpu {

// One device, or as many as HEDDLE_DEVICES says, with the cores of the process shared out among
// them. None if the processor is too old.
std::vector<runtime::Ref<runtime::Device>> openDevices();

}  // namespace heddle::cpu
