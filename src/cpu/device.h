#pragma once

#include "runtime/device.h"

namespace heddle::cpu {

// The device that stands for all cores of the process. Null if the processor is too old.
runtime::Ref<runtime::Device> openDevice();

}  // namespace heddle::cpu
