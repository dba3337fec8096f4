#pragma once

#include "runtime/device_description.h"

namespace heddle::cpu {

// What holds for every kind of processor. A vector has `lanes` floats.
runtime::DeviceDescription describeCpu(std::string name, runtime::Target target, unsigned lanes);

}  // namespace heddle::cpu
