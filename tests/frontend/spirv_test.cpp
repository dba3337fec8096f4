#include <gmock/gmock.h>

#include <spirv-tools/libspirv.hpp>

#include "support/opencl.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A module with one kernel, `k`, whose first parameter is `global uint* %out`.
struct Module {
  std::string capabilities;
  std::string decorations;
  std::string declarations;
  std::string parameterTypes;
  std::string imports;
  std::string parameters;
  std::string variables;
  std::string body;
  spv_target_env version = SPV_ENV_UNIVERSAL_1_4;
};

Owned<cl_program> assemble(const Module& parts) {
  const std::string text = R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    OpCapability Linkage
    )" + parts.capabilities +
                           R"(
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    )" + parts.decorations +
                           R"(
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %ulong = OpTypeInt 64 0
    %pointer = OpTypePointer CrossWorkgroup %uint
    %zero = OpConstantNull %uint
    %one = OpConstant %uint 1
    %two = OpConstant %uint 2
    )" + parts.declarations +
                           R"(
    %signature = OpTypeFunction %void %pointer )" +
                           parts.parameterTypes + parts.imports + R"(
    %k = OpFunction %void None %signature
    %out = OpFunctionParameter %pointer
    )" + parts.parameters + R"(
    %entry = OpLabel
    )" + parts.variables + R"(
    %second = OpPtrAccessChain %pointer %out %one
    %third = OpPtrAccessChain %pointer %out %two
    )" + parts.body + R"(
    OpReturn
    OpFunctionEnd)";

  std::vector<std::uint32_t> words;
  EXPECT_TRUE(spvtools::SpirvTools(parts.version).Assemble(text, &words));
  return create(clCreateProgramWithIL, context(), words.data(), words.size() * sizeof(words[0]));
}

template <typename... Arguments>
std::vector<int> resultsOf(cl_program program, const Arguments&... arguments) {
  const Buffer<int> out(3);
  Kernel(program, "k").set(out, arguments...).run({.global = {1}});
  return out.read();
}

TEST(SpirV, IsOfferedUpToTheVersionThatOpenClRequires) {
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_IL_VERSION),
              testing::StartsWith("SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4"));
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS),
              HasSubstr("cl_khr_il_program"));
}

TEST(SpirV, TakesSpecializationConstants) {
  const auto program = assemble({.decorations = R"(
    OpDecorate %flag SpecId 7
    OpDecorate %wide SpecId 8)",
                                 .declarations = R"(
    %flag = OpSpecConstantFalse %bool
    %wide = OpSpecConstant %ulong 5
    %shift = OpConstant %ulong 32)",
                                 .body = R"(
    %chosen = OpSelect %uint %flag %two %one
    OpStore %out %chosen
    %shifted = OpShiftRightLogical %ulong %wide %shift
    %high = OpUConvert %uint %shifted
    OpStore %second %high)"});
  EXPECT_THAT(resultsOf(Program(program)), ElementsAre(1, 0, 0));

  const cl_uchar flag = 1;
  const cl_ulong wide = cl_ulong{9} << 32;
  check(clSetProgramSpecializationConstant(program, 7, sizeof flag, &flag));
  check(clSetProgramSpecializationConstant(program, 8, sizeof wide, &wide));
  EXPECT_THAT(resultsOf(Program(program)), ElementsAre(2, 9, 0));

  EXPECT_EQ(clSetProgramSpecializationConstant(program, 8, 4, &wide), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 9, 8, &wide), CL_INVALID_SPEC_ID);
}

TEST(SpirV, HasTheInstructionsOfVersion14) {
  const Program program(assemble({.decorations = R"(OpDecorateString %out UserSemantic "unused")",
                                  .declarations = R"(
    %pair = OpTypeStruct %uint %uint
    %twin = OpTypeStruct %uint %uint
    %values = OpConstantComposite %pair %one %two)",
                                  .body = R"(
    %distance = OpPtrDiff %uint %out %third
    %same = OpPtrEqual %bool %out %second
    %chosen = OpSelect %uint %same %zero %distance
    OpStore %out %chosen
    %copy = OpCopyLogical %twin %values
    %member = OpCompositeExtract %uint %copy 1
    OpStore %second %member
    OpCopyMemory %third %out Aligned 4 Volatile)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(-2, 2, -2));
}

TEST(SpirV, CopiesThePaddingOfAStruct) {
  const Program program(assemble({.capabilities = "OpCapability Int8",
                                  .declarations = R"(
    %uchar = OpTypeInt 8 0
    %padded = OpTypeStruct %uchar %uint
    %global = OpTypePointer CrossWorkgroup %padded
    %private = OpTypePointer Function %padded
    %bytes = OpConstant %uint 0x01020304)",
                                  .variables = "%copy = OpVariable %private Function",
                                  .body = R"(
    OpStore %out %bytes
    %from = OpBitcast %global %out
    %to = OpBitcast %global %second
    OpCopyMemory %copy %from
    OpCopyMemory %to %copy Aligned 4)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(0x01020304, 0x01020304, 0));
}

TEST(SpirV, HasIntegerDotProducts) {
  const Program program(assemble({.capabilities = R"(
    OpCapability DotProduct
    OpCapability DotProductInput4x8BitPacked
    OpExtension "SPV_KHR_integer_dot_product")",
                                  .declarations = R"(
    %bytes = OpConstant %uint 0xFF000203
    %nearLimit = OpConstant %uint 0xFFFFFF00)",
                                  .body = R"(
    %signed = OpSDot %uint %bytes %bytes PackedVectorFormat4x8Bit
    OpStore %out %signed
    %mixed = OpSUDot %uint %bytes %bytes PackedVectorFormat4x8Bit
    OpStore %second %mixed
    %saturated = OpUDotAccSat %uint %bytes %bytes %nearLimit PackedVectorFormat4x8Bit
    OpStore %third %saturated)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(14, 13 - 255, -1));
}

TEST(SpirV, PrintsWithAnArrayAsTheFormat) {
  const Program program(
      assemble({.capabilities = R"(
    OpCapability Int8
    %standard = OpExtInstImport "OpenCL.std")",
                .declarations = R"(
    %char = OpTypeInt 8 0
    %three = OpConstant %uint 3
    %text = OpTypeArray %char %three
    %textPointer = OpTypePointer UniformConstant %text
    %percent = OpConstant %char 37
    %d = OpConstant %char 100
    %end = OpConstant %char 0
    %characters = OpConstantComposite %text %percent %d %end
    %format = OpVariable %textPointer UniformConstant %characters)",
                .body = "%status = OpExtInst %uint %standard printf %format %two"}));
  testing::internal::CaptureStdout();
  resultsOf(program);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "2");
}

TEST(SpirV, ReadsTheClock) {
  const Program program(assemble({.capabilities = R"(
    OpCapability ShaderClockKHR
    OpExtension "SPV_KHR_shader_clock")",
                                  .declarations = "%never = OpConstant %ulong 0",
                                  .body = R"(
    %time = OpReadClockKHR %ulong %one
    %runs = OpUGreaterThan %bool %time %never
    %chosen = OpSelect %uint %runs %two %one
    OpStore %out %chosen)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 0, 0));
}

TEST(SpirV, TakesAPipe) {
  const Program program(assemble({.capabilities = "OpCapability Pipes OpCapability GenericPointer",
                                  .declarations = R"(
    %pipe = OpTypePipe WriteOnly
    %generic = OpTypePointer Generic %uint
    %four = OpConstant %uint 4)",
                                  .parameterTypes = "%pipe",
                                  .parameters = "%sink = OpFunctionParameter %pipe",
                                  .body = R"(
    %packet = OpPtrCastToGeneric %generic %out
    %status = OpWritePipe %uint %sink %packet %four %four
    %count = OpGetNumPipePackets %uint %sink %four %four
    OpStore %second %count)"}));
  EXPECT_THAT(resultsOf(program, create(clCreatePipe, context(), 0, 4, 8, nullptr)),
              ElementsAre(0, 1, 0));
}

TEST(SpirV, SamplesAnImageWithAnyHintThatItsVersionHas) {
  const bool hasHints =
      info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_IL_VERSION).find("_1.6") !=
      std::string::npos;
  const Program program(assemble({
      .capabilities = "OpCapability ImageBasic OpCapability LiteralSampler",
      .declarations = R"(
        %float = OpTypeFloat 32
        %pair = OpTypeVector %uint 2
        %pixel = OpTypeVector %uint 4
        %image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
        %sampler = OpTypeSampler
        %sampled = OpTypeSampledImage %image
        %nearest = OpConstantSampler %sampler None 0 Nearest
        %level = OpConstant %float 0
        %place = OpConstantComposite %pair %one %zero)",
      .parameterTypes = "%image",
      .parameters = "%in = OpFunctionParameter %image",
      .body = std::string(R"(
        %both = OpSampledImage %sampled %in %nearest
        %read = OpImageSampleExplicitLod %pixel %both %place )") +
              (hasHints ? "Lod|Nontemporal" : "Lod") + R"( %level
        %red = OpCompositeExtract %uint %read 0
        OpStore %out %red)",
      .version = hasHints ? SPV_ENV_UNIVERSAL_1_6 : SPV_ENV_UNIVERSAL_1_4,
  }));

  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  std::array<cl_uint, 2> pixels{5, 7};
  const auto image =
      create(clCreateImage2D, context(), CL_MEM_COPY_HOST_PTR, &format, 2, 1, 0, pixels.data());
  EXPECT_THAT(resultsOf(program, image), ElementsAre(7, 0, 0));
}

TEST(SpirV, LinksWithSource) {
  const auto caller =
      assemble({.decorations = R"(OpDecorate %tripled LinkageAttributes "tripled" Import)",
                .declarations = R"(
    %unary = OpTypeFunction %uint %uint)",
                .imports = R"(
    %tripled = OpFunction %uint None %unary
    %operand = OpFunctionParameter %uint
    OpFunctionEnd)",
                .body = R"(
    %six = OpFunctionCall %uint %tripled %two
    OpStore %out %six)"});
  const auto callee = programFromSource("uint tripled(uint x) { return 3 * x; }");

  const std::array inputs{caller.get(), callee.get()};
  for (cl_program input : inputs) {
    check(clCompileProgram(input, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  }
  const auto linked =
      create(clLinkProgram, context(), 0, nullptr, "", 2, inputs.data(), nullptr, nullptr);
  EXPECT_THAT(resultsOf(linked), ElementsAre(6, 0, 0));
}

TEST(SpirV, GetsTheValidatorsMessageIfInvalid) {
  const auto program = assemble({.body = "%sum = OpIAdd %uint %one %out"});
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(info<std::string>(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BUILD_LOG),
              testing::AllOf(HasSubstr("invalid SPIR-V"), HasSubstr("IAdd")));

  cl_int code = 0;
  EXPECT_EQ(clCreateProgramWithIL(context(), "no module at all, this", 20, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_VALUE);
}

}  // namespace
}  // namespace heddle::test
