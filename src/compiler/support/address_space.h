#pragma once

namespace heddle::compiler {

// These are the address space numbers of the spir64 target.
inline constexpr unsigned kPrivateSpace = 0;
inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kConstantSpace = 2;
inline constexpr unsigned kLocalSpace = 3;
inline constexpr unsigned kGenericSpace = 4;

}  // namespace heddle::compiler
