// The small part of SPIR-V that both the library and the compiler read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace heddle::protocol {

struct SpirvInstruction {
  std::uint32_t opcode = 0;
  std::vector<std::uint32_t> operands;
};

// A module split into instructions. Checking that they make sense is left to the compiler.
struct SpirvModule {
  std::vector<std::uint32_t> header;
  std::vector<SpirvInstruction> instructions;

  // Returns nothing unless the bytes are a header and complete instructions, in either byte order.
  static std::optional<SpirvModule> parse(std::span<const std::uint8_t> bytes);

  // Maps each result that has a specialization id to that id.
  std::map<std::uint32_t, std::uint32_t> specializationIds() const;

  // Maps each specialization id to its constant's size in bytes. A boolean takes one byte.
  std::map<std::uint32_t, std::size_t> specializationSizes() const;
};

}  // namespace heddle::protocol
