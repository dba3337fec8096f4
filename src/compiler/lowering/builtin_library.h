// The embedded bitcode of src/builtins, and the choice among its overloads.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "compiler/support/mangling.h"

namespace heddle::compiler {

struct LibraryFunction {
  std::string_view symbol;
  // This is the bitcode of the whole source file that defines the function.
  std::string_view bitcode;
};

std::optional<LibraryFunction> findBuiltin(std::string_view symbol);

// Returns the closest overload that accepts these parameters. Where the library has no exact one, a
// generic pointer serves any address space, `void*` any pointee, an integer the other signedness,
// and float serves half.
std::optional<LibraryFunction> findBuiltin(std::string_view name,
                                           std::span<const ParameterType> parameters);

}  // namespace heddle::compiler
