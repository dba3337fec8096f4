// The little of SPIR-V that both the library and the compiler read.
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

// A module cut into instructions. Whether they make sense is for the validator to say.
struct SpirvModule {
  std::vector<std::uint32_t> header;
  std::vector<SpirvInstruction> instructions;

  // Nothing unless the bytes are a header and whole instructions, in either byte order.
  static std::optional<SpirvModule> parse(std::span<const std::uint8_t> bytes);

  std::vector<std::uint32_t> words() const;

  // The specialization id of each result that has one.
  std::map<std::uint32_t, std::uint32_t> specializationIds() const;

  // In bytes, by specialization id. A boolean has one.
  std::map<std::uint32_t, std::size_t> specializationSizes() const;
};

}  // namespace heddle::protocol
