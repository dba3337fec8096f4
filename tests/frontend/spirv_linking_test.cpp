// Names, imports and exports in SPIR-V.
#include <regex>

#include "spirv_module.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;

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

TEST(SpirV, AKernelCallsAnImportOfItsOwnName) {
  const auto user = assemble({.decorations = R"(OpDecorate %import LinkageAttributes "k" Import)",
                              .declarations = "%giver = OpTypeFunction %uint",
                              .imports = " %import = OpFunction %uint None %giver OpFunctionEnd",
                              .body = "%value = OpFunctionCall %uint %import OpStore %out %value"});
  const auto library = programFromSource("uint k(void) { return 7; }");

  const std::array inputs{user.get(), library.get()};
  for (cl_program input : inputs) {
    check(clCompileProgram(input, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  }
  const auto linked =
      create(clLinkProgram, context(), 0, nullptr, "", 2, inputs.data(), nullptr, nullptr);
  EXPECT_THAT(resultsOf(linked), ElementsAre(7, 0, 0));
}

TEST(SpirV, NamesakesForTheLinkerAreOneThing) {
  const auto give = [](const std::string& name) {
    return " %" + name + " = OpFunction %uint None %giver %" + name +
           "Start = OpLabel OpReturnValue %two OpFunctionEnd";
  };
  const Program program(
      assemble({.decorations = R"(
    OpDecorate %import LinkageAttributes "give" Import
    OpDecorate %first LinkageAttributes "give" LinkOnceODR
    OpDecorate %again LinkageAttributes "give" LinkOnceODR
    OpDecorate %seen LinkageAttributes "variable" Import
    OpDecorate %kept LinkageAttributes "variable" Export)",
                .declarations = R"(
    %giver = OpTypeFunction %uint
    %seen = OpVariable %pointer CrossWorkgroup
    %kept = OpVariable %pointer CrossWorkgroup %one)",
                .imports = " %import = OpFunction %uint None %giver OpFunctionEnd" + give("first") +
                           give("again"),
                .body = R"(
    %a = OpFunctionCall %uint %import
    %b = OpFunctionCall %uint %again
    OpStore %out %a
    OpStore %second %b
    OpCopyMemory %third %seen)"}));
  EXPECT_THAT(resultsOf(program), ElementsAre(2, 2, 1));
}

TEST(SpirV, LinksADefinitionThatOnlyALaterModuleNeeds) {
  const std::string declarations = "%giver = OpTypeFunction %uint";
  const Module definition{.decorations = R"(OpDecorate %give LinkageAttributes "give" LinkOnceODR)",
                          .declarations = declarations,
                          .imports =
                              " %give = OpFunction %uint None %giver %start = OpLabel "
                              "OpReturnValue %two OpFunctionEnd"};
  const auto unrelated = programFromSource("int unrelated(void) { return 1; }");
  const auto library = assemble(definition);
  const auto user =
      programFromSource("uint give(void); kernel void user(global uint* out) { *out = give(); }");

  const std::array inputs{unrelated.get(), library.get(), user.get()};
  for (cl_program input : inputs) {
    check(clCompileProgram(input, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  }
  const auto linked =
      create(clLinkProgram, context(), 0, nullptr, "", 3, inputs.data(), nullptr, nullptr);
  const Buffer<int> out(1);
  Kernel(linked, "user").set(out).run({.global = {1}});
  EXPECT_EQ(out.read()[0], 2);
}

TEST(SpirV, AVariableMayHaveTheNameOfAKernel) {
  const auto library =
      assemble({.decorations = R"(OpDecorate %kept LinkageAttributes "k" Export)",
                .declarations = "%kept = OpVariable %pointer CrossWorkgroup %two"});
  const auto user =
      programFromSource("extern global uint k; kernel void user(global uint* out) { *out = k; }");

  const std::array inputs{library.get(), user.get()};
  for (cl_program input : inputs) {
    check(clCompileProgram(input, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr,
                           nullptr));
  }
  const auto linked =
      create(clLinkProgram, context(), 0, nullptr, "", 2, inputs.data(), nullptr, nullptr);
  const Buffer<int> out(1);
  Kernel(linked, "user").set(out).run({.global = {1}});
  EXPECT_EQ(out.read()[0], 2);
}

// The linker sees the name only in a program that is compiled in pieces.
TEST(SpirV, ATableMayHaveAnAtInItsName) {
  constexpr int kKernels = 12;
  Module module{.declarations = R"(
    %table = OpTypeArray %uint %two
    %tables = OpTypePointer UniformConstant %table
    %entries = OpTypePointer UniformConstant %uint
    %swaps = OpConstantComposite %table %one %zero
    %swap = OpVariable %tables UniformConstant %swaps)"};
  for (int kernel = 0; kernel < kKernels; ++kernel) {
    std::string text =
        " %k@ = OpFunction %void None %signature %p@ = OpFunctionParameter %pointer"
        " %l@ = OpLabel %x@_0 = OpLoad %uint %p@";
    for (int step = 0; step < 201; ++step) {
      text += std::regex_replace(" %a@_# = OpAccessChain %entries %swap %x@_# %x@_",
                                 std::regex("#"), std::to_string(step)) +
              std::to_string(step + 1) + " = OpLoad %uint %a@_" + std::to_string(step);
    }
    const auto numbered = [&](const std::string& pattern) {
      return std::regex_replace(pattern, std::regex("@"), std::to_string(kernel));
    };
    module.imports += numbered(text + " OpStore %p@ %x@_201 OpReturn OpFunctionEnd");
    module.decorations += numbered(R"( OpEntryPoint Kernel %k@ "k@")");
  }
  module.decorations += R"( OpName %swap "?swap@@3QBHB")";

  const Buffer<int> out(1);
  Program(assemble(module)).run("k11", {.global = {1}}, out);
  EXPECT_EQ(out.read()[0], 1);
}

}  // namespace
}  // namespace heddle::test
