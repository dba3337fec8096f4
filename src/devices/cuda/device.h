#pragma once

#include <vector>

#include "runtime/device.h"

namespace heddle::cuda {

// A device for each of NVIDIA's GPUs. Where Linux lists them, this does not start their driver.
// Throws the reason if there is none.
std::vector<runtime::Ref<runtime::Device>> openDevices();

}  // namespace heddle::cuda
