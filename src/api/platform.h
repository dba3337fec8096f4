#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/handles.h"
#include "protocol/features.h"

namespace heddle::api {

inline constexpr const char* kProductName = "Heddle";
inline constexpr cl_version kOpenClVersion = CL_MAKE_VERSION(3, 1, 0);

class Platform : public Object {
 public:
  static constexpr Kind kKind = Kind::Platform;

  static Platform& instance();

  // Opens the devices on first use. Throws if the type is invalid or no device has it.
  Devices devicesOfType(cl_device_type type);
};

// Returns a text such as "OpenCL 3.1 Heddle 1.2.3".
std::string versionText();

// The two forms in which queries return a table of capabilities.
std::string namesOf(std::span<const protocol::Capability> capabilities);
std::vector<cl_name_version> namesAndVersionsOf(std::span<const protocol::Capability> capabilities);

}  // namespace heddle::api
