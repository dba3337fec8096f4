// Parses the Itanium-mangled names of OpenCL's overloaded functions.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace heddle::compiler {

// A parameter's type without its qualifiers. For a pointer, the first fields describe the pointee.
struct ParameterType {
  enum class Kind { Void, Signed, Unsigned, Floating, Named };

  Kind kind = Kind::Void;
  unsigned bits = 0;
  unsigned components = 1;
  std::string_view name;  // Set for an enumeration, a structure or a handle.
  bool isPointer = false;
  unsigned addressSpace = 0;

  bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  bool operator==(const ParameterType&) const = default;
};

// Returns the function's name as the source spells it, or `symbol` itself if it is not mangled.
std::string_view sourceName(std::string_view symbol);

// Returns nothing if the symbol is not mangled, or has a type that no built-in function takes. A
// suffix from a dot on is ignored.
std::optional<std::vector<ParameterType>> parameterTypes(std::string_view symbol);

}  // namespace heddle::compiler
