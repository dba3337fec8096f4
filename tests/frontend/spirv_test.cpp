#include "spirv_module.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(SpirV, IsOfferedInEveryVersion) {
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_IL_VERSION),
              "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6");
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

TEST(SpirV, SamplesAnImage) {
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
      .body = R"(
        %both = OpSampledImage %sampled %in %nearest
        %read = OpImageSampleExplicitLod %pixel %both %place Lod|Nontemporal %level
        %red = OpCompositeExtract %uint %read 0
        OpStore %out %red)",

  }));

  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  std::array<cl_uint, 2> pixels{5, 7};
  const auto image =
      create(clCreateImage2D, context(), CL_MEM_COPY_HOST_PTR, &format, 2, 1, 0, pixels.data());
  EXPECT_THAT(resultsOf(program, image), ElementsAre(7, 0, 0));
}

TEST(SpirV, HasCarriesExtendedProductsAndShiftsByAnotherWidth) {
  const Program program(assemble({.declarations = R"(
    %pair = OpTypeStruct %uint %uint
    %most = OpConstant %uint 0xFFFFFFFF
    %four = OpConstant %ulong 4)",
                                  .body = R"(
    %sum = OpIAddCarry %pair %most %two
    %carry = OpCompositeExtract %uint %sum 1
    %shifted = OpShiftLeftLogical %uint %carry %four
    OpStore %out %shifted
    %product = OpSMulExtended %pair %most %two
    %high = OpCompositeExtract %uint %product 1
    OpStore %second %high
    %size = OpSizeOf %uint %out
    OpStore %third %size)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(16, -1, 4));
}

TEST(SpirV, EndsTheWorkItemAtUnreachableAndKeepsItsStores) {
  const Program program(assemble({.declarations = "%reporter = OpTypeFunction %void %pointer",
                                  .imports = R"(
    %report = OpFunction %void None %reporter
    %place = OpFunctionParameter %pointer
    %start = OpLabel
    OpStore %place %two
    OpUnreachable
    OpFunctionEnd)",
                                  .body = R"(
    OpStore %out %one
    %nothing = OpFunctionCall %void %report %second
    OpStore %third %one)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(1, 2, 0));
}

TEST(SpirV, RequiresItsSizes) {
  const Program sized(assemble({.decorations = "OpExecutionModeId %k LocalSizeId %two %one %one"}));
  EXPECT_THAT(info<std::string>(clGetKernelInfo, sized.kernel("k"), CL_KERNEL_ATTRIBUTES),
              "reqd_work_group_size(2,1,1)");

  const Program counted(assemble({.decorations = "OpExecutionMode %k SubgroupsPerWorkgroup 2"}));
  const Buffer<int> out(3);
  const Kernel kernel = counted.kernel("k");
  kernel.set(out).run({.global = {256}});
  const std::size_t one = 1;
  EXPECT_EQ(clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr),
            CL_INVALID_WORK_GROUP_SIZE);
}

TEST(SpirV, TakesAnExecutionScopeThatIsNoConstant) {
  const Program program(assemble({.capabilities = "OpCapability Groups",
                                  .parameterTypes = "%uint",
                                  .parameters = "%scope = OpFunctionParameter %uint",
                                  .body = R"(
    %count = OpGroupIAdd %uint %scope Reduce %one
    %old = OpAtomicUMax %uint %out %one %zero %count)"}));
  const auto largest = [&](cl_uint scope) {
    const Buffer<int> out(3);
    program.run("k", {.global = {128}, .local = {128}}, out, scope);
    return out.read()[0];
  };
  EXPECT_EQ(largest(2), 128);
  EXPECT_THAT(largest(3), testing::AnyOf(4, 8, 16, 32));
}

TEST(SpirV, EnqueuesAFunctionWithAParameter) {
  const Program program(
      assemble({.capabilities = "OpCapability DeviceEnqueue OpCapability GenericPointer",
                .declarations = R"(
    %three = OpConstant %uint 3
    %eight = OpConstant %uint 8
    %single = OpConstant %ulong 1
    %origin = OpConstant %ulong 0
    %sizes = OpTypeArray %ulong %three
    %range = OpTypeStruct %uint %sizes %sizes %sizes
    %queue = OpTypeQueue
    %event = OpTypeDeviceEvent
    %events = OpTypePointer Generic %event
    %noEvents = OpConstantNull %events
    %held = OpTypePointer Function %pointer
    %captured = OpTypePointer Generic %pointer
    %block = OpTypeFunction %void %captured)",
                .imports = R"(
    %child = OpFunction %void None %block
    %capture = OpFunctionParameter %captured
    %start = OpLabel
    %target = OpLoad %pointer %capture
    OpStore %target %three
    OpReturn
    OpFunctionEnd)",
                .variables = "%variable = OpVariable %held Function",
                .body = R"(
    OpStore %variable %second
    %parameter = OpPtrCastToGeneric %captured %variable
    %default = OpGetDefaultQueue %queue
    %grid = OpBuildNDRange %range %single %single %origin
    %status = OpEnqueueKernel %uint %default %zero %grid %zero %noEvents %noEvents %child %parameter %eight %eight
    OpStore %out %status)"}));
  const std::array<cl_queue_properties, 3> properties{
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
  const auto onDevice =
      create(clCreateCommandQueueWithProperties, context(), device(), properties.data());
  EXPECT_THAT(resultsOf(program), ElementsAre(0, 3, 0));
}

TEST(SpirV, TakesRareFormsOfArithmetic) {
  const Program program(
      assemble({.capabilities = R"(OpCapability Float64 %std = OpExtInstImport "OpenCL.std")",
                .decorations = "OpDecorate %pair CPacked",
                .declarations = R"(
    %double = OpTypeFloat 64
    %pair = OpTypeStruct %uint %uint
    %words = OpTypeVector %uint 2
    %parts = OpConstantComposite %words %two %zero
    %length = OpSpecConstantOp %ulong Bitcast %parts
    %array = OpTypeArray %uint %length
    %quarter = OpConstant %double 0.25
    %most = OpConstant %uint 0xFFFFFFFF)",
                .body = R"(
    %four = OpExtInst %double %std native_recip %quarter
    %angle = OpExtInst %double %std degrees %four
    %whole = OpConvertFToU %uint %angle
    OpStore %out %whole
    %sum = OpIAddCarry %pair %most %two
    %carry = OpCompositeExtract %uint %sum 1
    OpStore %second %carry)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(229, 1, 0));
}

TEST(SpirV, FoldsAnUndefinedResultToSomeValue) {
  const Program program(assemble({.declarations = R"(
    %many = OpSpecConstant %uint 40
    %shifted = OpSpecConstantOp %uint ShiftLeftLogical %one %many
    %cleared = OpSpecConstantOp %uint BitwiseAnd %shifted %zero
    %folded = OpSpecConstantOp %uint BitwiseOr %cleared %two)",
                                  .body = R"(
    %a = OpShiftLeftLogical %uint %one %many
    %b = OpBitwiseAnd %uint %a %zero
    %c = OpBitwiseOr %uint %b %one
    OpStore %out %c
    OpStore %second %folded)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(1, 2, 0));
}

TEST(SpirV, ChoosesAPipeForEachWorkItem) {
  const Program program(
      assemble({.capabilities = "OpCapability Pipes OpCapability GenericPointer",
                .decorations = "OpDecorate %ids BuiltIn GlobalLinearId",
                .declarations = R"(
    %input = OpTypePointer Input %ulong
    %ids = OpVariable %input Input
    %pipe = OpTypePipe WriteOnly
    %generic = OpTypePointer Generic %uint
    %four = OpConstant %uint 4
    %many = OpConstant %ulong 5)",
                .parameterTypes = "%pipe %pipe",
                .parameters = "%a = OpFunctionParameter %pipe %b = OpFunctionParameter %pipe",
                .body = R"(
    %id = OpLoad %ulong %ids
    %isEarly = OpULessThan %bool %id %many
    OpBranchConditional %isEarly %early %join
    %early = OpLabel
    OpBranch %join
    %join = OpLabel
    %chosen = OpPhi %pipe %a %early %b %entry
    %packet = OpPtrCastToGeneric %generic %out
    %code = OpWritePipe %uint %chosen %packet %four %four)"}));
  const auto early = create(clCreatePipe, context(), 0, sizeof(int), 64, nullptr);
  const auto late = create(clCreatePipe, context(), 0, sizeof(int), 64, nullptr);
  const Buffer<int> out(3);
  program.run("k", {.global = {32}}, out, early, late);

  Program(R"(
    #define COUNT(p, packet) while (read_pipe((p), &(packet)) == 0)
    kernel void count(global int* out, read_only pipe int early, read_only pipe int late) {
      COUNT(early, out[2]) ++out[0];
      COUNT((late), out[2]) ++out[1];
    })",
          "-cl-std=CL2.0")
      .run("count", {.global = {1}}, out, early, late);
  EXPECT_THAT(out.read(), ElementsAre(5, 27, 0));
}

TEST(SpirV, FoldsConstantsIntoVectors) {
  const Program program(assemble({.declarations = R"(
    %pair = OpTypeVector %uint 2
    %both = OpConstant %ulong 0x700000003
    %many = OpConstant %uint 40
    %counts = OpConstantComposite %pair %many %many)",
                                  .body = R"(
    %halves = OpBitcast %pair %both
    %high = OpCompositeExtract %uint %halves 1
    OpStore %out %high
    %shifted = OpShiftLeftLogical %pair %halves %counts
    %any = OpCompositeExtract %uint %shifted 0
    %none = OpBitwiseAnd %uint %any %zero
    %sum = OpIAdd %uint %none %two
    OpStore %second %sum)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(7, 2, 0));
}

TEST(SpirV, ConvertsBetweenFloatsAndWideIntegers) {
  const Program program(assemble({.declarations = R"(
    %float = OpTypeFloat 32
    %wide = OpTypeInt 128 0
    %shift = OpConstant %uint 90)",
                                  .parameterTypes = "%uint",
                                  .parameters = "%given = OpFunctionParameter %uint",
                                  .body = R"(
    %small = OpSConvert %wide %given
    %large = OpShiftLeftLogical %wide %small %shift
    %real = OpConvertSToF %float %large
    %twice = OpFAdd %float %real %real
    %back = OpConvertFToS %wide %twice
    %top = OpShiftRightArithmetic %wide %back %shift
    %narrow = OpSConvert %uint %top
    OpStore %out %narrow)"}));
  EXPECT_THAT(resultsOf(program, -21), ElementsAre(-42, 0, 0));
}

}  // namespace
}  // namespace heddle::test
