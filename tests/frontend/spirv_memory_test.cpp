// Variables, pointers and copies in SPIR-V.
#include <numeric>

#include "spirv_module.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;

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

TEST(SpirV, GivesEachBooleanOfAVectorAnAddress) {
  const Program program(assemble({.declarations = R"(
    %bools = OpTypeVector %bool 4
    %whole = OpTypePointer Function %bools
    %part = OpTypePointer Function %bool
    %true = OpConstantTrue %bool
    %none = OpConstantNull %bools)",
                                  .variables = "%flags = OpVariable %whole Function %none",
                                  .body = R"(
    %flag = OpAccessChain %part %flags %two
    OpStore %flag %true
    %loaded = OpLoad %bools %flags
    %set = OpCompositeExtract %bool %loaded 2
    %chosen = OpSelect %uint %set %two %one
    OpStore %out %chosen)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 0, 0));
}

TEST(SpirV, InitializesLocalVariablesAndKeepsTheirAddressesInArrays) {
  const Program program(assemble({.declarations = R"(
    %local = OpTypePointer Workgroup %uint
    %both = OpTypeArray %local %two
    %toBoth = OpTypePointer Function %both
    %toOne = OpTypePointer Function %local
    %first = OpVariable %local Workgroup %one
    %last = OpVariable %local Workgroup %two)",
                                  .variables = "%table = OpVariable %toBoth Function",
                                  .body = R"(
    %pointers = OpCompositeConstruct %both %last %first
    OpStore %table %pointers
    %index = OpLoad %uint %out
    %slot = OpAccessChain %toOne %table %index
    %chosen = OpLoad %local %slot
    %value = OpLoad %uint %chosen
    OpStore %second %value)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(0, 2, 0));
}

TEST(SpirV, InitializesALocalVariableThatOnlyAnotherPointsTo) {
  const Program program(assemble({.declarations = R"(
    %five = OpConstant %uint 5
    %local = OpTypePointer Workgroup %uint
    %indirect = OpTypePointer Workgroup %local
    %target = OpVariable %local Workgroup %five
    %holder = OpVariable %indirect Workgroup %target)",
                                  .body = R"(
    %address = OpLoad %local %holder
    %value = OpLoad %uint %address
    OpStore %out %value)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(5, 0, 0));
}

TEST(SpirV, CopiesAStructWithA128BitMember) {
  const Program program(assemble({.capabilities = R"(OpCapability !5844
    OpExtension "SPV_INTEL_arbitrary_precision_integers")",
                                  .declarations = R"(
    %wide = OpTypeInt 128 0
    %struct = OpTypeStruct %uint %wide %uint
    %whole = OpTypePointer Function %struct
    %member = OpTypePointer Function %uint)",
                                  .variables = R"(
    %original = OpVariable %whole Function
    %copy = OpVariable %whole Function)",
                                  .body = R"(
    %written = OpAccessChain %member %original %two
    OpStore %written %two
    OpCopyMemory %copy %original
    %read = OpAccessChain %member %copy %two
    %value = OpLoad %uint %read
    OpStore %out %value)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 0, 0));
}

TEST(SpirV, SwapsLargeArraysAsValues) {
  const Program program(assemble({.declarations = R"(
    %length = OpConstant %uint 60000
    %array = OpTypeArray %uint %length
    %arrays = OpTypePointer CrossWorkgroup %array)",
                                  .body = R"(
    %left = OpBitcast %arrays %out
    %right = OpPtrAccessChain %arrays %left %one
    %a = OpLoad %array %left
    %b = OpLoad %array %right
    OpStore %left %b
    OpStore %right %a)"}));
  std::vector<int> values(120000);
  std::iota(values.begin(), values.end(), 0);
  const Buffer<int> both(values);
  program.run("k", {.global = {1}}, both);
  std::ranges::rotate(values, values.begin() + 60000);
  EXPECT_EQ(both.read(), values);
}

TEST(SpirV, CopiesWhatIsPassedByValueThroughAGenericPointer) {
  const Program program(assemble({.capabilities = "OpCapability GenericPointer",
                                  .decorations = "OpDecorate %copy FuncParamAttr ByVal",
                                  .declarations = R"(
    %generic = OpTypePointer Generic %uint
    %changer = OpTypeFunction %uint %generic)",
                                  .imports = R"(
    %change = OpFunction %uint None %changer
    %copy = OpFunctionParameter %generic
    %start = OpLabel
    %old = OpLoad %uint %copy
    OpStore %copy %two
    OpReturnValue %old
    OpFunctionEnd)",
                                  .body = R"(
    OpStore %out %one
    %original = OpPtrCastToGeneric %generic %out
    %seen = OpFunctionCall %uint %change %original
    OpStore %second %seen)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(1, 1, 0));
}

TEST(SpirV, PassesAPointerFarOutsideItsBufferToARealCall) {
  std::string steps;
  for (int step = 0; step < 2200; ++step) {
    const auto value = [](int number) { return " %v" + std::to_string(number); };
    steps += value(step + 1) + (step % 2 == 0 ? " = OpIMul %uint" : " = OpBitwiseAnd %uint");
    steps += value(step % 2 == 0 ? step : 0) + value(step);
  }
  const Program program(assemble({.decorations = "OpDecorate %ids BuiltIn GlobalInvocationId",
                                  .declarations = R"(
    %sizes = OpTypeVector %ulong 3
    %input = OpTypePointer Input %sizes
    %ids = OpVariable %input Input
    %keyPointer = OpTypePointer CrossWorkgroup %ulong
    %reader = OpTypeFunction %uint %pointer %ulong)",
                                  .parameterTypes = "%pointer %keyPointer %ulong",
                                  .imports = R"(
    %read = OpFunction %uint DontInline %reader
    %base = OpFunctionParameter %pointer
    %index = OpFunctionParameter %ulong
    %start = OpLabel
    %place = OpPtrAccessChain %pointer %base %index
    %v0 = OpLoad %uint %place )" + steps + " OpReturnValue %v2200 OpFunctionEnd",
                                  .parameters = R"(
    %in = OpFunctionParameter %pointer
    %keys = OpFunctionParameter %keyPointer
    %first = OpFunctionParameter %ulong)",
                                  .body = R"(
    %all = OpLoad %sizes %ids
    %id = OpCompositeExtract %ulong %all 0
    %back = OpSNegate %ulong %first
    %biased = OpPtrAccessChain %pointer %in %back
    %keyPlace = OpInBoundsPtrAccessChain %keyPointer %keys %id
    %key = OpLoad %ulong %keyPlace
    %a = OpFunctionCall %uint %read %biased %key
    %b = OpFunctionCall %uint %read %biased %first
    %sum = OpIAdd %uint %a %b
    %result = OpInBoundsPtrAccessChain %pointer %out %id
    OpStore %result %sum)"}));

  constexpr cl_ulong kFirst = cl_ulong{1} << 33;
  const Buffer<int> out(64);
  program.run("k", {.global = {64}}, out, Buffer<int>{0, 1}, Buffer<cl_ulong>(64, kFirst + 1),
              kFirst);
  EXPECT_THAT(out.read(), testing::Each(1));
}

TEST(SpirV, TakesOpaqueMembersAndAnEmptyHint) {
  const Program program(assemble({.decorations = "OpExecutionMode %k LocalSizeHint 64 0 0",
                                  .declarations = R"(
    %opaque = OpTypeOpaque "opaque"
    %holder = OpTypeStruct %uint %opaque
    %holders = OpTypePointer CrossWorkgroup %holder)",
                                  .body = R"(
    %cast = OpBitcast %holders %out
    %same = OpInBoundsAccessChain %holders %cast
    %back = OpBitcast %pointer %same
    OpStore %back %two)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 0, 0));
}

TEST(SpirV, PadsATableOfIntegersOfAnOddWidth) {
  const Program program(assemble({.capabilities = "OpCapability ArbitraryPrecisionIntegersINTEL",
                                  .declarations = R"(
    %odd = OpTypeInt 24 0
    %table = OpTypeArray %odd %two
    %tables = OpTypePointer UniformConstant %table
    %entries = OpTypePointer UniformConstant %odd
    %five = OpConstant %odd 5
    %six = OpConstant %odd 6
    %both = OpConstantComposite %table %five %six
    %kept = OpVariable %tables UniformConstant %both)",
                                  .body = R"(
    %given = OpLoad %uint %out
    %index = OpBitwiseXor %uint %given %one
    %place = OpAccessChain %entries %kept %index
    %value = OpLoad %odd %place
    %wide = OpUConvert %uint %value
    OpStore %out %wide)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(6, 0, 0));
}

TEST(SpirV, ReadsABuiltInInACalledFunction) {
  const Program program(
      assemble({.decorations = "OpDecorate %sizes BuiltIn GlobalSize",
                .declarations = R"(
    %triple = OpTypeVector %ulong 3
    %input = OpTypePointer Input %triple
    %holder = OpTypePointer Function %input
    %sizes = OpVariable %input Input
    %giver = OpTypeFunction %uint)",
                .imports = R"(
    %give = OpFunction %uint None %giver
    %start = OpLabel
    %kept = OpVariable %holder Function
    %direct = OpLoad %triple %sizes
    OpStore %kept %sizes
    %address = OpLoad %input %kept
    %indirect = OpLoad %triple %address
    %both = OpIAdd %triple %direct %indirect
    %first = OpCompositeExtract %ulong %both 0
    %narrow = OpUConvert %uint %first
    OpReturnValue %narrow
    OpFunctionEnd)",
                .body = "%value = OpFunctionCall %uint %give OpStore %out %value"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 0, 0));
}

TEST(SpirV, PrintsWithAFormatInLocalMemory) {
  const Program program(assemble({.capabilities = R"(
    OpCapability Int8
    %standard = OpExtInstImport "OpenCL.std")",
                                  .declarations = R"(
    %char = OpTypeInt 8 0
    %localWord = OpTypePointer Workgroup %uint
    %localText = OpTypePointer Workgroup %char
    %percentD = OpConstant %uint 0x6425
    %word = OpVariable %localWord Workgroup)",
                                  .body = R"(
    OpStore %word %percentD
    %format = OpBitcast %localText %word
    %status = OpExtInst %uint %standard printf %format %two)"}));
  testing::internal::CaptureStdout();
  resultsOf(program);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "2");
}

}  // namespace
}  // namespace heddle::test
