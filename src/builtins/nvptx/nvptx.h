// What the built-ins for NVIDIA's GPUs share. A sub-group is a warp, and a group's warps run at
// once.
#pragma once

#include "library.h"

#define OWN(name) __nvptx_##name
#define WARP_SIZE 32

// Declares one of LLVM's intrinsics.
#define INTRINSIC(name) __asm__("llvm.nvvm." name)
