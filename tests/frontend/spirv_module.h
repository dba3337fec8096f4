// Assembles small SPIR-V modules. What the assembler does not know is written as "!word".
#pragma once

#include <gmock/gmock.h>

#include <spirv-tools/libspirv.hpp>

#include "support/opencl.h"

namespace heddle::test {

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
};

inline std::vector<std::uint32_t> wordsOf(const Module& parts) {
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
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Assemble(text, &words));
  return words;
}

inline Owned<cl_program> programOf(const std::vector<std::uint32_t>& words) {
  return create(clCreateProgramWithIL, context(), words.data(), words.size() * sizeof(words[0]));
}

inline Owned<cl_program> assemble(const Module& parts) {
  return programOf(wordsOf(parts));
}

template <typename... Arguments>
std::vector<int> resultsOf(cl_program program, const Arguments&... arguments) {
  const Buffer<int> out(3);
  Kernel(program, "k").set(out, arguments...).run({.global = {1}});
  return out.read();
}

}  // namespace heddle::test
