// Builds, from the cache where possible and from the compiler process otherwise.
#pragma once

#include <optional>
#include <string>

#include "protocol/binary_generated.h"
#include "protocol/messages_generated.h"
#include "runtime/device.h"

namespace heddle::runtime {

// Fills in what the request says about this build, the target and the working directory.
protocol::ReplyT compile(protocol::RequestT& request, const DeviceDescription& device);

// Returns an executable with that one kernel, or throws.
std::unique_ptr<protocol::ExecutableT> compileVariant(const protocol::BinaryT& binary,
                                                      protocol::VariantT variant,
                                                      const DeviceDescription& device);

// Identifies this build, the target and the settings. A binary's native code is usable only under
// the tag that it was made with.
std::string nativeCodeTag(const DeviceDescription& device);

void addInput(protocol::RequestT& request, protocol::InputKind kind,
              std::span<const std::uint8_t> bytes);

}  // namespace heddle::runtime
