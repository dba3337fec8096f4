// What the device accepts of SPIR-V. That depends on the installed translator, and without one it
// accepts none.
#pragma once

#include <vector>

#include "protocol/features.h"
#include "runtime/opencl.h"

namespace heddle::api {

struct SpirvSupport {
  std::vector<protocol::Capability> versions;
  std::vector<protocol::Capability> openClExtensions;
  std::vector<const char*> instructionSets;
  std::vector<const char*> extensions;
  std::vector<cl_uint> capabilities;

  // For CL_DEVICE_IL_VERSION.
  std::string versionText() const;
};

const SpirvSupport& spirvSupport();

}  // namespace heddle::api
