#include "runtime/spirv.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "runtime/error.h"

namespace heddle::runtime {
namespace {

constexpr std::uint32_t kMagic = 0x07230203;
constexpr std::size_t kHeaderWords = 5;
constexpr std::uint32_t kSpecIdDecoration = 1;

enum Opcode : std::uint16_t {
  TypeBool = 20,
  TypeInt = 21,
  TypeFloat = 22,
  SpecConstantTrue = 48,
  SpecConstantFalse = 49,
  SpecConstant = 50,
  Decorate = 71,
};

using Words = std::span<const std::uint32_t>;

std::vector<std::uint32_t> wordsOf(std::span<const std::uint8_t> module) {
  std::vector<std::uint32_t> words(module.size() / sizeof(std::uint32_t));
  require(words.size() > kHeaderWords && module.size() % sizeof(std::uint32_t) == 0,
          CL_INVALID_VALUE, "{} bytes cannot be a SPIR-V module", module.size());
  std::memcpy(words.data(), module.data(), module.size());

  if (words[0] == __builtin_bswap32(kMagic)) {
    for (std::uint32_t& word : words) {
      word = __builtin_bswap32(word);
    }
  }
  require(words[0] == kMagic, CL_INVALID_VALUE, "the bytes do not start as SPIR-V does");
  return words;
}

template <typename Visit>
void forEachInstruction(std::span<const std::uint8_t> module, Visit visit) {
  const std::vector<std::uint32_t> words = wordsOf(module);
  for (Words rest = Words(words).subspan(kHeaderWords); !rest.empty();) {
    const std::size_t length = rest[0] >> 16;
    require(length > 0 && length <= rest.size(), CL_INVALID_VALUE,
            "the SPIR-V module is damaged at word {}", words.size() - rest.size());
    visit(static_cast<std::uint16_t>(rest[0]), rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
}

}  // namespace

void checkSpirvFraming(std::span<const std::uint8_t> module) {
  forEachInstruction(module, [](std::uint16_t, Words) {});
}

// A module has its decorations before its types, and those before its constants.
std::optional<std::size_t> specializationConstantSize(std::span<const std::uint8_t> module,
                                                      std::uint32_t id) {
  std::optional<std::uint32_t> constant;
  std::map<std::uint32_t, std::size_t> typeSizes;
  std::optional<std::size_t> size;

  forEachInstruction(module, [&](std::uint16_t opcode, Words operands) {
    if (opcode == Decorate && operands.size() == 3) {
      if (operands[1] == kSpecIdDecoration && operands[2] == id) constant = operands[0];
    } else if (opcode == TypeBool && !operands.empty()) {
      typeSizes[operands[0]] = 1;
    } else if ((opcode == TypeInt || opcode == TypeFloat) && operands.size() >= 2) {
      typeSizes[operands[0]] = operands[1] / 8;
    } else if (opcode >= SpecConstantTrue && opcode <= SpecConstant && operands.size() >= 2) {
      if (operands[1] == constant) size = typeSizes[operands[0]];
    }
  });
  return size;
}

}  // namespace heddle::runtime
