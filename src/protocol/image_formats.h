// The image formats that the device supports.
#pragma once

#include <optional>
#include <vector>

#include "protocol/image_abi.h"

namespace heddle::protocol {

// The part of an image's description that a variant can fix: its cl_image_format.
struct FormatName {
  unsigned order;
  unsigned dataType;
};

std::vector<HeddleFormat> supportedFormats();

// Returns nothing if the format is not supported.
std::optional<HeddleFormat> findFormat(FormatName name);

}  // namespace heddle::protocol
