// Program binaries, as applications get and store them. docs/binaries.md describes the format.
#pragma once

#include <span>
#include <string>
#include <variant>

#include "protocol/binary_generated.h"
#include "protocol/channel.h"

namespace heddle::protocol {

Bytes writeBinary(const BinaryT& binary);

// Returns the binary, or a message that says why the bytes are not one.
std::variant<BinaryT, std::string> readBinary(std::span<const std::uint8_t> bytes);

}  // namespace heddle::protocol
