#include "compiler/support/mangling.h"

#include <array>
#include <charconv>

namespace heddle::compiler {
namespace {

using Kind = ParameterType::Kind;

struct ScalarCode {
  std::string_view code;
  Kind kind;
  unsigned bits;
};

constexpr std::array<ScalarCode, 17> kScalarCodes{{
    {"v", Kind::Void, 0},
    {"b", Kind::Unsigned, 1},
    {"c", Kind::Signed, 8},
    {"a", Kind::Signed, 8},
    {"h", Kind::Unsigned, 8},
    {"s", Kind::Signed, 16},
    {"t", Kind::Unsigned, 16},
    {"i", Kind::Signed, 32},
    {"j", Kind::Unsigned, 32},
    {"l", Kind::Signed, 64},
    {"m", Kind::Unsigned, 64},
    {"x", Kind::Signed, 64},
    {"y", Kind::Unsigned, 64},
    {"Dh", Kind::Floating, 16},
    {"DF16_", Kind::Floating, 16},
    {"f", Kind::Floating, 32},
    {"d", Kind::Floating, 64},
}};

// This bounds the parser's recursion on a name that a user made up.
constexpr std::size_t kLongestParameterList = 512;

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  std::size_t remaining() const { return rest_.size(); }

  std::optional<std::string_view> functionName() {
    return skip("_Z") ? identifier() : std::nullopt;
  }

  std::optional<ParameterType> type() {
    for (const auto& [code, kind, bits] : kScalarCodes) {
      if (skip(code)) return ParameterType{.kind = kind, .bits = bits};
    }
    if (skip("S")) return substitution();

    const std::optional<ParameterType> result = compoundType();
    if (result) seen_.push_back(*result);
    return result;
  }

 private:
  bool skip(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  bool atQualifier() const { return rest_.starts_with("U3AS") || rest_.find_first_of("KVr") == 0; }

  std::optional<unsigned> number(int base = 10) {
    unsigned value = 0;
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (error != std::errc{}) return std::nullopt;
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  std::optional<std::string_view> identifier() {
    const std::optional<unsigned> length = number();
    if (!length || *length > rest_.size()) return std::nullopt;
    const std::string_view result = rest_.substr(0, *length);
    rest_.remove_prefix(*length);
    return result;
  }

  std::optional<ParameterType> substitution() {
    const std::optional<unsigned> sequence = number(36);
    const std::size_t index = sequence ? std::size_t{*sequence} + 1 : 0;
    if (!skip("_") || index >= seen_.size()) return std::nullopt;
    return seen_[index];
  }

  std::optional<ParameterType> compoundType() {
    if (skip("U7_Atomic")) return type();
    if (skip("Dv")) return vectorType();
    if (skip("P")) return pointerType();
    if (atQualifier()) return qualifiedType();

    const std::optional<std::string_view> name = identifier();
    if (!name) return std::nullopt;
    return ParameterType{.kind = Kind::Named, .name = *name};
  }

  std::optional<ParameterType> vectorType() {
    const std::optional<unsigned> components = number();
    if (!components || !skip("_")) return std::nullopt;
    std::optional<ParameterType> result = type();
    if (result) result->components = *components;
    return result;
  }

  std::optional<ParameterType> pointerType() {
    // The private address space is not spelled out, but its type still counts as a substitution.
    const bool silentlyQualified = !atQualifier();
    std::optional<ParameterType> result = type();
    if (!result) return std::nullopt;
    if (silentlyQualified) seen_.push_back(*result);
    result->isPointer = true;
    return result;
  }

  // Producers disagree on the order of the qualifiers.
  std::optional<ParameterType> qualifiedType() {
    unsigned addressSpace = 0;
    while (true) {
      if (skip("U3AS") && !rest_.empty()) {
        addressSpace = rest_.front() - '0';
        rest_.remove_prefix(1);
      } else if (!skip("K") && !skip("V") && !skip("r")) {
        break;
      }
    }

    std::optional<ParameterType> result = type();
    if (result) result->addressSpace = addressSpace;
    return result;
  }

  std::string_view rest_;
  std::vector<ParameterType> seen_;
};

}  // namespace

std::string_view sourceName(std::string_view symbol) {
  return Reader(symbol).functionName().value_or(symbol);
}

std::optional<std::vector<ParameterType>> parameterTypes(std::string_view symbol) {
  Reader reader(symbol.substr(0, symbol.find('.')));
  if (!reader.functionName() || reader.remaining() > kLongestParameterList) return std::nullopt;

  std::vector<ParameterType> result;
  while (reader.remaining() > 0) {
    const std::optional<ParameterType> type = reader.type();
    if (!type) return std::nullopt;
    if (type->kind != Kind::Void || type->isPointer) result.push_back(*type);
  }
  return result;
}

}  // namespace heddle::compiler
