#include "api/spirv_support.h"

#include <algorithm>
#include <spirv/unified1/spirv.hpp>

#include "runtime/compiler.h"
#include "runtime/error.h"

namespace heddle::api {
namespace {

using namespace spv;

struct Offering {
  // The extension or feature of the device that it goes with, if any.
  std::string_view offeredWith;
  std::vector<const char*> extensions;
  std::vector<cl_uint> capabilities;
  unsigned oldestTranslator = 0;
};

std::vector<Offering> parts() {
  return {
      {"",
       {"SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_linkonce_odr"},
       {CapabilityAddresses, CapabilityFloat16Buffer, CapabilityGenericPointer, CapabilityGroups,
        CapabilityInt8, CapabilityInt16, CapabilityInt64, CapabilityKernel, CapabilityLinkage,
        CapabilitySubgroupDispatch, CapabilityVector16}},
      {"", {}, {CapabilityUniformDecoration}, 19},
      {"__opencl_c_device_enqueue", {}, {CapabilityDeviceEnqueue}},
      {"__opencl_c_images",
       {},
       {CapabilityImage1D, CapabilityImageBasic, CapabilityImageBuffer, CapabilityLiteralSampler,
        CapabilitySampled1D, CapabilitySampledBuffer}},
      {"__opencl_c_pipes", {}, {CapabilityPipes}},
      {"__opencl_c_read_write_images", {}, {CapabilityImageReadWrite}},
      {"cl_ext_float_atomics",
       {"SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float_min_max"},
       {CapabilityAtomicFloat32AddEXT, CapabilityAtomicFloat64AddEXT,
        CapabilityAtomicFloat16MinMaxEXT, CapabilityAtomicFloat32MinMaxEXT,
        CapabilityAtomicFloat64MinMaxEXT}},
      {"cl_ext_float_atomics",
       {"SPV_EXT_shader_atomic_float16_add"},
       {CapabilityAtomicFloat16AddEXT}},
      {"cl_intel_subgroups",
       {"SPV_INTEL_subgroups"},
       {CapabilitySubgroupShuffleINTEL, CapabilitySubgroupBufferBlockIOINTEL,
        CapabilitySubgroupImageBlockIOINTEL}},
      {"cl_khr_expect_assume", {"SPV_KHR_expect_assume"}, {CapabilityExpectAssumeKHR}},
      {"cl_khr_extended_bit_ops", {"SPV_KHR_bit_instructions"}, {CapabilityBitInstructions}},
      {"cl_khr_fp16", {}, {CapabilityFloat16}},
      {"cl_khr_fp64", {}, {CapabilityFloat64}},
      {"cl_khr_int64_base_atomics", {}, {CapabilityInt64Atomics}},
      {"cl_khr_integer_dot_product",
       {"SPV_KHR_integer_dot_product"},
       {CapabilityDotProduct, CapabilityDotProductInput4x8Bit,
        CapabilityDotProductInput4x8BitPacked}},
      {"cl_khr_kernel_clock", {"SPV_KHR_shader_clock"}, {CapabilityShaderClockKHR}},
      {"cl_khr_subgroup_ballot", {}, {CapabilityGroupNonUniformBallot}},
      {"cl_khr_subgroup_clustered_reduce", {}, {CapabilityGroupNonUniformClustered}},
      {"cl_khr_subgroup_non_uniform_arithmetic", {}, {CapabilityGroupNonUniformArithmetic}},
      {"cl_khr_subgroup_non_uniform_vote",
       {},
       {CapabilityGroupNonUniform, CapabilityGroupNonUniformVote}},
      {"cl_khr_subgroup_rotate", {"SPV_KHR_subgroup_rotate"}, {CapabilityGroupNonUniformRotateKHR}},
      {"cl_khr_subgroup_shuffle", {}, {CapabilityGroupNonUniformShuffle}},
      {"cl_khr_subgroup_shuffle_relative", {}, {CapabilityGroupNonUniformShuffleRelative}},
  };
}

bool isOffered(std::string_view name) {
  const auto isNamed = [&](const protocol::Capability& offered) { return offered.name == name; };
  return name.empty() || std::ranges::any_of(protocol::kExtensions, isNamed) ||
         std::ranges::any_of(protocol::kFeatures, isNamed);
}

SpirvSupport supportWith(const protocol::SpirvTranslator& translator) {
  SpirvSupport support{
      .openClExtensions = {protocol::kSpirvExtensions.begin(), protocol::kSpirvExtensions.end()},
      .instructionSets = {"OpenCL.std"}};
  for (unsigned minor = 0; minor <= translator.newestMinorVersion(); ++minor) {
    support.versions.push_back({"SPIR-V", 1, minor});
  }

  for (const Offering& part : parts()) {
    if (!isOffered(part.offeredWith) || translator.release < part.oldestTranslator) continue;
    std::ranges::copy(part.extensions, std::back_inserter(support.extensions));
    std::ranges::copy(part.capabilities, std::back_inserter(support.capabilities));
  }
  return support;
}

}  // namespace

std::string SpirvSupport::versionText() const {
  std::string text;
  for (const protocol::Capability& version : versions) {
    text += runtime::format("{}{}_{}.{}", text.empty() ? "" : " ", version.name, version.major,
                            version.minor);
  }
  return text;
}

const SpirvSupport& spirvSupport() {
  // Never destroyed, since exit handlers may still call OpenCL.
  const auto& translator = runtime::spirvTranslator();
  static const auto& support =
      *new SpirvSupport(translator ? supportWith(*translator) : SpirvSupport());
  return support;
}

}  // namespace heddle::api
