#include "protocol/spirv.h"

#include <cstring>

#include "protocol/spirv_grammar.h"

namespace heddle::protocol {

std::optional<SpirvModule> SpirvModule::parse(std::span<const std::uint8_t> bytes) {
  constexpr std::size_t kHeaderWords = 5;
  std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t));
  if (words.size() < kHeaderWords || bytes.size() % sizeof(std::uint32_t) != 0) return std::nullopt;
  std::memcpy(words.data(), bytes.data(), bytes.size());

  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (std::uint32_t& word : words) {
      word = __builtin_bswap32(word);
    }
  }
  if (words[0] != spv::MagicNumber) return std::nullopt;

  SpirvModule module;
  module.header.assign(words.begin(), words.begin() + kHeaderWords);
  for (auto rest = std::span(words).subspan(kHeaderWords); !rest.empty();) {
    const std::size_t length = rest[0] >> spv::WordCountShift;
    if (length == 0 || length > rest.size()) return std::nullopt;
    module.instructions.push_back(
        {rest[0] & spv::OpCodeMask, {rest.begin() + 1, rest.begin() + length}});
    rest = rest.subspan(length);
  }
  return module;
}

std::map<std::uint32_t, std::uint32_t> SpirvModule::specializationIds() const {
  std::map<std::uint32_t, std::uint32_t> ids;
  for (const auto& [opcode, operands] : instructions) {
    if (opcode == spv::OpDecorate && operands.size() == 3 && operands[1] == spv::DecorationSpecId) {
      ids[operands[0]] = operands[2];
    } else if (opcode == spv::OpGroupDecorate && !operands.empty() && ids.contains(operands[0])) {
      for (const std::uint32_t target : operands) {
        ids[target] = ids[operands[0]];
      }
    }
  }
  return ids;
}

std::map<std::uint32_t, std::size_t> SpirvModule::specializationSizes() const {
  const auto ids = specializationIds();
  std::map<std::uint32_t, std::size_t> typeSizes;
  std::map<std::uint32_t, std::size_t> sizes;
  for (const auto& [opcode, operands] : instructions) {
    if (operands.size() < 2) continue;
    const auto id = ids.find(operands[1]);

    if (opcode == spv::OpTypeInt || opcode == spv::OpTypeFloat) {
      typeSizes[operands[0]] = operands[1] / 8;
    } else if (id != ids.end() && opcode == spv::OpSpecConstant) {
      sizes[id->second] = typeSizes[operands[0]];
    } else if (id != ids.end() &&
               (opcode == spv::OpSpecConstantTrue || opcode == spv::OpSpecConstantFalse)) {
      sizes[id->second] = 1;
    }
  }
  return sizes;
}

}  // namespace heddle::protocol
