// The SPIR-V that Heddle reads. The device's queries and the reader both follow this table.
#pragma once

#include <cstdint>
#include <vector>

namespace heddle::protocol {

struct SpirvFeatures {
  std::vector<const char*> extensions;
  std::vector<std::uint32_t> capabilities;
};

// What the device reports. Each goes with the core or with an extension of features.h.
SpirvFeatures advertisedSpirv();

// These too, and what producers emit whatever a device reports.
SpirvFeatures acceptedSpirv();

}  // namespace heddle::protocol
