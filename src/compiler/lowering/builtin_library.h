// The embedded bitcode of src/builtins, and the choice among its overloads.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "compiler/support/mangling.h"

namespace heddle::compiler {

struct LibraryFunction {
  std::string_view symbol;
  // Of the whole source file that defines it.
  std::string_view bitcode;
};

std::optional<LibraryFunction> findBuiltin(std::string_view symbol);

// The nearest overload that can stand in for these parameters. Where the library has no exact one,
// a generic pointer serves any address space, `void*` any pointee, an integer the other
// signedness, and float serves half.
std::optional<LibraryFunction> findBuiltin(std::string_view name,
                                           std::span<const ParameterType> parameters);

}  // namespace heddle::compiler
