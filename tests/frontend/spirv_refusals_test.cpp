// A module that is malformed, or needs what the device lacks, fails its build with a reason.
#include <random>

#include "spirv_module.h"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string logOf(cl_program program) {
  return info<std::string>(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BUILD_LOG);
}

std::string refusalOf(const Module& module) {
  const auto program = assemble(module);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  return logOf(program);
}

TEST(SpirVRefusals, NameTheInstruction) {
  EXPECT_THAT(refusalOf({.body = "%sum = OpIAdd %uint %one %out"}),
              AllOf(HasSubstr("OpIAdd"), HasSubstr("has the wrong type")));
  EXPECT_THAT(refusalOf({.body = "OpStore %out %nowhere"}),
              AllOf(HasSubstr("OpStore"), HasSubstr("is not defined")));
  EXPECT_THAT(refusalOf({.declarations = "%loop = OpTypeStruct %loop"}),
              AllOf(HasSubstr("OpTypeStruct"), HasSubstr("contains itself")));
  EXPECT_THAT(refusalOf({.declarations = "%true = OpConstantTrue %bool", .body = R"(
    OpBranchConditional %true %side %join
    %side = OpLabel
    %loaded = OpLoad %uint %out
    OpBranch %join
    %join = OpLabel
    OpStore %second %loaded)"}),
              AllOf(HasSubstr("OpStore"), HasSubstr("not defined on every path")));
}

TEST(SpirVRefusals, NameWhatTheDeviceLacks) {
  EXPECT_THAT(
      refusalOf({.capabilities = R"(OpCapability Shader OpExtension "SPV_INTEL_inline_assembly")"}),
      HasSubstr("capability Shader, extension SPV_INTEL_inline_assembly"));
}

TEST(SpirVRefusals, BeginWithTheHeader) {
  cl_int code = 0;
  EXPECT_EQ(clCreateProgramWithIL(context(), "no module at all, this", 20, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_VALUE);
}

TEST(SpirVRefusals, AreNoCrashesWhicheverWordChanges) {
  const std::vector<std::uint32_t> whole =
      wordsOf({.declarations = R"(
    %vector = OpTypeVector %uint 2
    %record = OpTypeStruct %vector %ulong
    %private = OpTypePointer Function %record
    %empty = OpConstantNull %record
    %three = OpSpecConstantOp %uint IAdd %one %two)",
               .variables = "%copy = OpVariable %private Function %empty",
               .body = R"(
    OpBranch %loop
    %loop = OpLabel
    %count = OpPhi %uint %zero %entry %next %loop
    %next = OpIAdd %uint %count %one
    %loaded = OpLoad %record %copy
    %changed = OpCompositeInsert %record %next %loaded 0 1
    OpStore %copy %changed
    %old = OpAtomicIAdd %uint %out %one %zero %three
    OpSwitch %next %loop 3 %done
    %done = OpLabel)"});

  std::minstd_rand random(1);
  for (int round = 0; round < 400; ++round) {
    std::vector<std::uint32_t> words = whole;
    std::uint32_t& word = words[5 + (random() % (words.size() - 5))];
    // An instruction keeps its length, or nearly every change would be caught before the reader.
    word = (word & 0xFFFF0000) | (random() % (word > 0xFFFF ? 400 : 32));

    const auto program = programOf(words);
    clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr);
    EXPECT_THAT(logOf(program), Not(testing::ContainsRegex("crash|internal|malformed module")))
        << round;
  }
}

TEST(SpirVRefusals, NameASubGroupSizeThatTheDeviceLacks) {
  EXPECT_THAT(refusalOf({.capabilities = "OpCapability SubgroupDispatch",
                         .decorations = "OpExecutionMode %k SubgroupSize 12"}),
              HasSubstr("requires sub-groups of 12"));
}

TEST(SpirVRefusals, NameTheAddressOfABuiltInThatOutlivesItsCopy) {
  EXPECT_THAT(refusalOf({.decorations = "OpDecorate %id BuiltIn GlobalLinearId",
                         .declarations = R"(
    %input = OpTypePointer Input %ulong
    %id = OpVariable %input Input
    %finder = OpTypeFunction %input)",
                         .imports = " %find = OpFunction %input None %finder %start = OpLabel "
                                    "OpReturnValue %id OpFunctionEnd"}),
              HasSubstr("hands out the address of a built-in"));
}

}  // namespace
}  // namespace heddle::test
