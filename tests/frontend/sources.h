// Builds small sources, and tells what comes of them.
#pragma once

#include <gmock/gmock.h>

#include "support/opencl.h"

namespace heddle::test {

inline int valueOf(const Program& program) {
  const Buffer<int> out(1);
  program.run("k", {.global = {1}}, out);
  return out.read()[0];
}

inline int valueOf(const std::string& declarations, const std::string& expression,
                   const std::string& options = "") {
  return valueOf(Program(
      declarations + "\nkernel void k(global int* out) { *out = " + expression + "; }", options));
}

inline std::string logOfFailure(const std::string& source, const std::string& options = "") {
  const auto program = programFromSource(source);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr),
            CL_BUILD_PROGRAM_FAILURE);
  return info<std::string>(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BUILD_LOG);
}

inline Owned<cl_program> compiled(const std::string& source, const std::string& options = "") {
  auto program = programFromSource(source);
  check(clCompileProgram(program, 0, nullptr, options.c_str(), 0, nullptr, nullptr, nullptr,
                         nullptr));
  return program;
}

// What kernel `k` writes, once the two are linked.
inline int valueOfLinked(cl_program first, cl_program second) {
  const std::array inputs{first, second};
  const auto linked =
      create(clLinkProgram, context(), 0, nullptr, "", 2, inputs.data(), nullptr, nullptr);
  const Buffer<int> out(1);
  Kernel(linked, "k").set(out).run({.global = {1}});
  return out.read()[0];
}

}  // namespace heddle::test
