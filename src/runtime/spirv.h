// The little that the library reads of a SPIR-V module. The compiler validates it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace heddle::runtime {

// Throws CL_INVALID_VALUE unless the bytes are a header and whole instructions.
void checkSpirvFraming(std::span<const std::uint8_t> module);

// In bytes. Nothing if the module has no such constant.
std::optional<std::size_t> specializationConstantSize(std::span<const std::uint8_t> module,
                                                      std::uint32_t id);

}  // namespace heddle::runtime
