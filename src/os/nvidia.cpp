#include "os/nvidia.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "os/file.h"

namespace heddle::os {
namespace {

// The file has lines such as "Model:   NVIDIA H100".
std::string fieldOf(const std::string& text, const std::string& name) {
  const std::size_t label = text.find(name + ':');
  if (label == std::string::npos) return "";
  const std::size_t start = text.find_first_not_of(" \t", label + name.size() + 1);
  return start == std::string::npos ? "" : text.substr(start, text.find('\n', start) - start);
}

}  // namespace

std::optional<std::vector<NvidiaGpu>> listNvidiaGpus() {
  std::vector<NvidiaGpu> gpus;
  // The second is how Windows offers its GPUs to Linux.
  if (!exists("/dev/nvidiactl") && !exists("/dev/dxg")) return gpus;
  if (secure_getenv("CUDA_VISIBLE_DEVICES") != nullptr) return std::nullopt;

  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/driver/nvidia/gpus", error)) {
    const std::string text = File::openToRead(entry.path() / "information").readStart();
    const std::string minor = fieldOf(text, "Device Minor");
    // A container lists all of the machine's GPUs, and has nodes only for its own.
    if (!minor.empty() && exists("/dev/nvidia" + minor))
      gpus.push_back({fieldOf(text, "Model"), entry.path().filename()});
  }
  if (gpus.empty()) return std::nullopt;
  std::ranges::sort(gpus, {}, &NvidiaGpu::busId);
  return gpus;
}

}  // namespace heddle::os
