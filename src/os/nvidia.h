// What Linux says of NVIDIA's GPUs, which takes no time and does not start their driver.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heddle::os {

struct NvidiaGpu {
  std::string name;
  std::string busId;
};

// Returns those that this process may open, by their bus ids. It returns nothing if only the driver
// can tell, as when CUDA_VISIBLE_DEVICES is set.
std::optional<std::vector<NvidiaGpu>> listNvidiaGpus();

}  // namespace heddle::os
