#include "protocol/spirv_features.h"

#include "protocol/spirv_grammar.h"

namespace heddle::protocol {
namespace {

using namespace spv;

SpirvFeatures joined(std::initializer_list<SpirvFeatures> parts) {
  SpirvFeatures all;
  for (const auto& [extensions, capabilities] : parts) {
    all.extensions.insert(all.extensions.end(), extensions.begin(), extensions.end());
    all.capabilities.insert(all.capabilities.end(), capabilities.begin(), capabilities.end());
  }
  return all;
}

}  // namespace

SpirvFeatures advertisedSpirv() {
  return joined({
      {{},
       {CapabilityAddresses, CapabilityDeviceEnqueue, CapabilityFloat16, CapabilityFloat16Buffer,
        CapabilityFloat64, CapabilityGenericPointer, CapabilityGroups, CapabilityInt8,
        CapabilityInt16, CapabilityInt64, CapabilityInt64Atomics, CapabilityKernel,
        CapabilityLinkage, CapabilityPipes, CapabilitySubgroupDispatch, CapabilityUniformDecoration,
        CapabilityVector16}},
      {{},
       {CapabilityImage1D, CapabilityImageBasic, CapabilityImageBuffer, CapabilityImageReadWrite,
        CapabilityLiteralSampler, CapabilitySampled1D, CapabilitySampledBuffer}},
      {{},
       {CapabilityGroupNonUniform, CapabilityGroupNonUniformArithmetic,
        CapabilityGroupNonUniformBallot, CapabilityGroupNonUniformClustered,
        CapabilityGroupNonUniformShuffle, CapabilityGroupNonUniformShuffleRelative,
        CapabilityGroupNonUniformVote}},
      {{"SPV_EXT_shader_atomic_float16_add"}, {CapabilityAtomicFloat16AddEXT}},
      {{"SPV_EXT_shader_atomic_float_add"},
       {CapabilityAtomicFloat32AddEXT, CapabilityAtomicFloat64AddEXT}},
      {{"SPV_EXT_shader_atomic_float_min_max"},
       {CapabilityAtomicFloat16MinMaxEXT, CapabilityAtomicFloat32MinMaxEXT,
        CapabilityAtomicFloat64MinMaxEXT}},
      {{"SPV_INTEL_bfloat16_conversion"}, {newer::kBFloat16Conversion}},
      {{"SPV_INTEL_subgroups"},
       {CapabilitySubgroupShuffleINTEL, CapabilitySubgroupBufferBlockIOINTEL,
        CapabilitySubgroupImageBlockIOINTEL}},
      {{"SPV_KHR_bit_instructions"}, {CapabilityBitInstructions}},
      {{"SPV_KHR_expect_assume"}, {CapabilityExpectAssumeKHR}},
      {{"SPV_KHR_integer_dot_product"},
       {CapabilityDotProduct, CapabilityDotProductInput4x8Bit,
        CapabilityDotProductInput4x8BitPacked}},
      {{"SPV_KHR_linkonce_odr", "SPV_KHR_no_integer_wrap_decoration"}, {}},
      {{"SPV_KHR_shader_clock"}, {CapabilityShaderClockKHR}},
      {{"SPV_KHR_subgroup_rotate"}, {CapabilityGroupNonUniformRotateKHR}},
      {{"SPV_KHR_uniform_group_instructions"}, {CapabilityGroupUniformArithmeticKHR}},
  });
}

SpirvFeatures acceptedSpirv() {
  return joined({
      advertisedSpirv(),
      {{}, {CapabilityDotProductInputAll}},
      {{"SPV_INTEL_arbitrary_precision_integers"}, {CapabilityArbitraryPrecisionIntegersINTEL}},
      {{"SPV_INTEL_fp_max_error"}, {newer::kMaxError}},
      {{"SPV_INTEL_global_variable_decorations"}, {newer::kGlobalVariableDecorations}},
      {{"SPV_INTEL_global_variable_host_access"}, {newer::kGlobalVariableHostAccess}},
      {{"SPV_INTEL_long_composites", "SPV_INTEL_long_constant_composite"},
       {CapabilityLongConstantCompositeINTEL}},
      {{"SPV_INTEL_split_barrier"}, {CapabilitySplitBarrierINTEL}},
      {{"SPV_INTEL_usm_storage_classes"}, {CapabilityUSMStorageClassesINTEL}},
      {{"SPV_KHR_fma"}, {newer::kFma}},
      {{"SPV_KHR_untyped_pointers"}, {newer::kUntypedPointers}},
      // These ask for what a kernel does anyway.
      {{"SPV_KHR_float_controls"},
       {CapabilityDenormPreserve, CapabilityRoundingModeRTE, CapabilitySignedZeroInfNanPreserve}},

      // The rest are hints, which change no result.
      {{"SPV_EXT_optnone", "SPV_INTEL_optnone"}, {CapabilityOptNoneINTEL}},
      {{"SPV_EXT_relaxed_printf_string_address_space", "SPV_GOOGLE_decorate_string",
        "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type", "SPV_KHR_non_semantic_info",
        "SPV_KHR_relaxed_extended_instruction"},
       {}},
      {{"SPV_INTEL_cache_controls"}, {newer::kCacheControls}},
      {{"SPV_INTEL_debug_module"}, {CapabilityDebugInfoModuleINTEL}},
      {{"SPV_INTEL_fp_fast_math_mode"}, {CapabilityFPFastMathModeINTEL}},
      {{"SPV_INTEL_fpga_buffer_location"}, {CapabilityFPGABufferLocationINTEL}},
      {{"SPV_INTEL_fpga_loop_controls"}, {CapabilityFPGALoopControlsINTEL}},
      {{"SPV_INTEL_fpga_memory_accesses"}, {CapabilityFPGAMemoryAccessesINTEL}},
      {{"SPV_INTEL_fpga_memory_attributes"}, {CapabilityFPGAMemoryAttributesINTEL}},
      {{"SPV_INTEL_global_variable_fpga_decorations"}, {newer::kGlobalVariableFpgaDecorations}},
      {{"SPV_INTEL_kernel_attributes"},
       {CapabilityKernelAttributesINTEL, CapabilityFPGAKernelAttributesINTEL}},
      {{"SPV_INTEL_maximum_registers"}, {newer::kRegisterLimits}},
      {{"SPV_INTEL_memory_access_aliasing"}, {CapabilityMemoryAccessAliasingINTEL}},
      {{"SPV_INTEL_runtime_aligned"}, {CapabilityRuntimeAlignedAttributeINTEL}},
      {{"SPV_INTEL_unstructured_loop_controls"}, {CapabilityUnstructuredLoopControlsINTEL}},
      {{"SPV_KHR_float_controls2"}, {newer::kFloatControls2}},
  });
}

}  // namespace heddle::protocol
