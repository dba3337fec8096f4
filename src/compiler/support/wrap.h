#pragma once

// Declares a function of LLVM or Clang as `name`, and `name##Instead`, which their calls reach in
// its place. The file must be given to heddle_wrap_symbols in CMake, which tells the linker.
#define HEDDLE_WRAP(Type, name, symbol) \
  Type name asm("__real_" symbol);      \
  Type name##Instead asm("__wrap_" symbol)
