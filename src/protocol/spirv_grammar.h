// SPIR-V's enumerants: those of SPIRV-Headers, and a few that are newer than Debian 12's release or
// that Khronos has never registered.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

// F(name, opcode, has a result, has a result type)
#define HEDDLE_NEWER_OPCODES(F)                             \
  F(OpTypeUntypedPointerKHR, 4417, true, false)             \
  F(OpUntypedVariableKHR, 4418, true, true)                 \
  F(OpUntypedAccessChainKHR, 4419, true, true)              \
  F(OpUntypedInBoundsAccessChainKHR, 4420, true, true)      \
  F(OpUntypedPtrAccessChainKHR, 4423, true, true)           \
  F(OpUntypedInBoundsPtrAccessChainKHR, 4424, true, true)   \
  F(OpUntypedPrefetchKHR, 4426, false, false)               \
  F(OpFmaKHR, 4427, true, true)                             \
  F(OpExtInstWithForwardRefsKHR, 4433, true, true)          \
  F(OpUntypedGroupAsyncCopyKHR, 4434, true, true)           \
  F(OpCompositeConstructContinuedINTEL, 6096, false, false) \
  F(OpConvertFToBF16INTEL, 6116, true, true)                \
  F(OpConvertBF16ToFINTEL, 6117, true, true)

namespace heddle::protocol::newer {

#define HEDDLE_DECLARE_OPCODE(name, opcode, ...) inline constexpr unsigned name = opcode;
HEDDLE_NEWER_OPCODES(HEDDLE_DECLARE_OPCODE)
#undef HEDDLE_DECLARE_OPCODE

inline constexpr unsigned kUntypedPointers = 4473;
inline constexpr unsigned kFloatControls2 = 6029;
inline constexpr unsigned kFma = 6030;
inline constexpr unsigned kBFloat16Conversion = 6115;
inline constexpr unsigned kGlobalVariableDecorations = 6146;
inline constexpr unsigned kMaxError = 6169;
inline constexpr unsigned kGlobalVariableHostAccess = 6187;
inline constexpr unsigned kGlobalVariableFpgaDecorations = 6189;
inline constexpr unsigned kCacheControls = 6441;
inline constexpr unsigned kRegisterLimits = 6460;

inline constexpr unsigned kMaxErrorDecoration = 6170;
// The decoration HostAccessINTEL has one number under kGlobalVariableDecorations, and another under
// kGlobalVariableHostAccess.
inline constexpr unsigned kHostAccessDecorations[] = {6147, 6188};

}  // namespace heddle::protocol::newer
