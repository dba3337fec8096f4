// What SYCL's producers emit, and what its runtime then asks of the device.
#include "api/helpers.h"
#include "spirv_module.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(SpirVFromSycl, ReadsABuiltInThroughACast) {
  const Program program(assemble({.capabilities = "OpCapability GenericPointer",
                                  .decorations = "OpDecorate %sizes BuiltIn GlobalSize",
                                  .declarations = R"(
    %triple = OpTypeVector %ulong 3
    %input = OpTypePointer CrossWorkgroup %triple
    %generic = OpTypePointer Generic %ulong
    %sizes = OpVariable %input CrossWorkgroup
    %cast = OpSpecConstantOp %generic PtrCastToGeneric %sizes)",
                                  .body = R"(
    %height = OpPtrAccessChain %generic %cast %one
    %wide = OpLoad %ulong %height
    %narrow = OpUConvert %uint %wide
    %old = OpAtomicUMax %uint %out %one %zero %narrow)"}));
  const Buffer<int> out(3);
  program.run("k", {.global = {3, 5}}, out);
  EXPECT_EQ(out.read()[0], 5);
}

TEST(SpirVFromSycl, MayHaveAFunctionWithTheNameOfABuiltIn) {
  const Program program(
      assemble({.capabilities = R"(%standard = OpExtInstImport "OpenCL.std")",
                .decorations = R"(OpDecorate %own LinkageAttributes "_Z3maxjj" Export)",
                .declarations = "%binary = OpTypeFunction %uint %uint %uint",
                .imports = R"(
    %own = OpFunction %uint None %binary
    %a = OpFunctionParameter %uint
    %b = OpFunctionParameter %uint
    %start = OpLabel
    %larger = OpExtInst %uint %standard u_max %a %b
    %more = OpIAdd %uint %larger %one
    OpReturnValue %more
    OpFunctionEnd)",
                .body = "%three = OpFunctionCall %uint %own %one %two OpStore %out %three"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(3, 0, 0));
}

// OpTypeUntypedPointerKHR, OpUntypedPtrAccessChainKHR and OpConvertFToBF16INTEL.
TEST(SpirVFromSycl, HasUntypedPointersAndBfloat16) {
  const Program program(assemble({.capabilities = "OpCapability !4473 OpCapability !6115",
                                  .declarations = R"(
    %float = OpTypeFloat 32
    %ushort = OpTypeInt 16 0
    %tie = OpConstant %float 259
    !0x00031141 %untyped !5)",
                                  .body = R"(
    %bytes = OpBitcast %untyped %out
    !0x00061147 %untyped %place %ushort %bytes %two
    OpNop
    !0x000417E4 %ushort %rounded %tie
    OpStore %place %rounded)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(0, 0x4382, 0));
}

TEST(SpirVFromSycl, LetsTheHostReachItsVariables) {
  const Program program(
      assemble({.decorations = R"(OpDecorate %total LinkageAttributes "total" Export)",
                .declarations = "%total = OpVariable %pointer CrossWorkgroup",
                .body = "%old = OpAtomicIIncrement %uint %total %one %zero OpStore %out %old"}));
  using Access = cl_int(cl_command_queue, cl_program, const char*, cl_bool, size_t, size_t, void*,
                        cl_uint, const cl_event*, cl_event*);
  const auto access = [&](const char* function, const char* name, std::size_t offset, int* value) {
    auto* call =
        reinterpret_cast<Access*>(clGetExtensionFunctionAddressForPlatform(platform(), function));
    return call(queue(), program, name, CL_TRUE, sizeof *value, offset, value, 0, nullptr, nullptr);
  };

  int value = 41;
  check(access("clEnqueueWriteGlobalVariableINTEL", "total", 0, &value));
  EXPECT_THAT(resultsOf(program), ElementsAre(41, 0, 0));
  check(access("clEnqueueReadGlobalVariableINTEL", "total", 0, &value));
  EXPECT_EQ(value, 42);
  EXPECT_EQ(access("clEnqueueReadGlobalVariableINTEL", "total", 1, &value), CL_INVALID_VALUE);
  EXPECT_EQ(access("clEnqueueReadGlobalVariableINTEL", "other", 0, &value), CL_INVALID_ARG_VALUE);
}

TEST(SpirVFromSycl, FailsItsLaunchAtAnAssertion) {
  const Program program(R"(
      void __devicelib_assert_fail(constant char*, constant char*, int, constant char*, ulong, ulong, ulong, ulong, ulong, ulong);
      kernel void _ZTS4Test(global int* out) {
        if (get_global_id(0) >= 5) __devicelib_assert_fail("i < 5", "a.cpp", 7, "f", 5, 0, 0, 1, 0, 0);
        out[get_global_id(0)] = 1;
      })");
  const Buffer<int> out(8);
  const Kernel kernel = program.kernel("_ZTS4Test");
  kernel.set(out);
  const std::size_t size = 8;

  testing::internal::CaptureStderr();
  check(clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(
      testing::internal::GetCapturedStderr(),
      HasSubstr("a.cpp:7: f: global id: [5,0,0], local id: [1,0,0] Assertion `i < 5` failed.\n"));
  EXPECT_THAT(out.read(), ElementsAre(1, 1, 1, 1, 1, 0, 0, 0));
}

TEST(SpirVFromSycl, GivesCheckedModeItsLines) {
  if (isGpu()) GTEST_SKIP() << "checked mode hides GPUs";
  if (ranAlone({"HEDDLE_CHECK=1"})) return;
  const Program program(assemble({.decorations = R"(%file = OpString "sum.cpp")",
                                  .body = "OpLine %file 12 1 OpStore %third %one"}));
  testing::internal::CaptureStderr();
  EXPECT_ANY_THROW(program.run("k", {.global = {1}}, Buffer<int>(2)));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("sum.cpp:12"));
}

TEST(SpirVFromSycl, ContinuesLongComposites) {
  const Program program(
      assemble({.capabilities = R"(OpCapability !6089 OpExtension "SPV_INTEL_long_composites")",
                .declarations = R"(
    %triple = OpTypeVector %uint 3
    %table = OpConstantComposite %triple %zero
    OpConstantCompositeContinuedINTEL %one
    OpConstantCompositeContinuedINTEL %two)",
                .body = R"(
    %last = OpCompositeExtract %uint %table 2
    OpStore %out %last)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 0, 0));
}

TEST(SpirVFromSycl, ComputesInTheWidthOfABitField) {
  const Program program(assemble({.capabilities = R"(%standard = OpExtInstImport "OpenCL.std")",
                                  .declarations = R"(
    %field = OpTypeInt 24 0
    %pair = OpTypeStruct %field %field
    %negative = OpConstant %field 0xFFFFFB)",
                                  .body = R"(
    %five = OpExtInst %field %standard s_abs %negative
    %full = OpExtInst %field %standard u_add_sat %negative %negative
    %product = OpUMulExtended %pair %five %negative
    %high = OpCompositeExtract %field %product 1
    %a = OpUConvert %uint %five
    %b = OpUConvert %uint %full
    %c = OpUConvert %uint %high
    OpStore %out %a
    OpStore %second %b
    OpStore %third %c)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(5, 0xFFFFFF, 4));
}

TEST(SpirVFromSycl, GetsTheRightOverflowOfAProduct) {
  const Program program(
      assemble({.decorations = R"(OpName %product "spirv.llvm_umul_with_overflow_i32")",
                .declarations = R"(
    %pair = OpTypeStruct %uint %bool
    %binary = OpTypeFunction %pair %uint %uint
    %large = OpConstant %uint 0x80000000)",
                .imports = R"(
    %product = OpFunction %pair None %binary
    %a = OpFunctionParameter %uint
    %b = OpFunctionParameter %uint
    %start = OpLabel
    %low = OpIMul %uint %a %b
    %quotient = OpUDiv %uint %low %a
    %differs = OpINotEqual %bool %a %quotient
    %both = OpCompositeConstruct %pair %low %differs
    OpReturnValue %both
    OpFunctionEnd)",
                .body = R"(
    %small = OpFunctionCall %pair %product %one %two
    %huge = OpFunctionCall %pair %product %large %two
    %value = OpCompositeExtract %uint %small 0
    %no = OpCompositeExtract %bool %small 1
    %yes = OpCompositeExtract %bool %huge 1
    %first = OpSelect %uint %no %one %zero
    %last = OpSelect %uint %yes %one %zero
    OpStore %out %value
    OpStore %second %first
    OpStore %third %last)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 0, 1));
}

TEST(SpirVFromSycl, LaysOutWideMembersAndBooleansAsItsProducerDoes) {
  std::vector<std::uint32_t> words =
      wordsOf({.declarations = R"(
    %wide = OpTypeInt 128 0
    %record = OpTypeStruct %uint %wide
    %booleans = OpTypeVector %bool 8
    %toRecord = OpTypePointer CrossWorkgroup %record
    %toBooleans = OpTypePointer CrossWorkgroup %booleans
    %sixtyFour = OpConstant %uint 64)",
               .parameterTypes = "%toRecord",
               .parameters = "%records = OpFunctionParameter %toRecord",
               .body = R"(
    %next = OpPtrAccessChain %toRecord %records %one
    %loaded = OpLoad %record %next
    %member = OpCompositeExtract %wide %loaded 1
    %shifted = OpShiftRightLogical %wide %member %sixtyFour
    %high = OpUConvert %uint %shifted
    OpStore %out %high
    %bits = OpBitcast %toBooleans %next
    %flags = OpLoad %booleans %bits
    %flag = OpCompositeExtract %bool %flags 1
    %number = OpSelect %uint %flag %one %zero
    OpStore %second %number)"});
  words[2] = 6 << 16;  // Khronos's translator.
  const Program program(programOf(words));
  EXPECT_THAT(resultsOf(program, Buffer<cl_ulong>({0, 0, 0, 2, 4, 5})), ElementsAre(5, 1, 0));
}

TEST(SpirVFromLlvm, CountsBytesInAConstantAddressAndTestsTheSignsOfIntegers) {
  const Program program(assemble({.declarations = R"(
    %byte = OpTypeInt 8 0
    %pair = OpTypeArray %uint %two
    %toPair = OpTypePointer CrossWorkgroup %pair
    %toByte = OpTypePointer CrossWorkgroup %byte
    %four = OpConstant %uint 4
    %negative = OpConstant %uint 0x80000000
    %values = OpConstantComposite %pair %one %two
    %table = OpVariable %toPair CrossWorkgroup %values
    %last = OpSpecConstantOp %toByte PtrAccessChain %table %four)",
                                  .body = R"(
    %place = OpBitcast %pointer %last
    %value = OpLoad %uint %place
    OpStore %out %value
    %yes = OpAny %bool %negative
    %no = OpAny %bool %one
    %a = OpSelect %uint %yes %one %zero
    %b = OpSelect %uint %no %one %zero
    OpStore %second %a
    OpStore %third %b)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 1, 0));
}

}  // namespace
}  // namespace heddle::test
