#include <gmock/gmock.h>

#include <regex>

#include "support/opencl.h"
#include "support/process.h"

namespace heddle::test {
namespace {

// With the names, the metadata, the unmasked shifts and the missing attributes of SPIR 1.2.
constexpr const char* kReverse = R"(
  declare spir_func i64 @_Z12get_local_idj(i32) memory(none)
  declare spir_func void @_Z7barrierj(i32)

  define spir_kernel void @reverse(ptr addrspace(1) %values) {
    %id = call spir_func i64 @_Z12get_local_idj(i32 0)
    %last = lshr i64 78, 65
    %mirror = sub i64 %last, %id
    %from = getelementptr i32, ptr addrspace(1) %values, i64 %mirror
    %to = getelementptr i32, ptr addrspace(1) %values, i64 %id
    %value = load i32, ptr addrspace(1) %from
    call spir_func void @_Z7barrierj(i32 2)
    store i32 %value, ptr addrspace(1) %to
    ret void
  }

  !opencl.kernels = !{!0}
  !0 = !{ptr @reverse, !1, !2, !3}
  !1 = !{!"kernel_arg_type", !"int*"}
  !2 = !{!"kernel_arg_name", !"values"}
  !3 = !{!"reqd_work_group_size", i32 40, i32 1, i32 1})";

Owned<cl_program> assemble(const std::string& triple, const std::string& code = kReverse) {
  const Outcome outcome =
      runProgram({HEDDLE_LLVM_AS}, "target triple = \"" + triple + "\"\n" + code);
  EXPECT_EQ(outcome.errors, "");
  return programFromBinary(outcome.output);
}

TEST(Spir, RunsAndKeepsItsMetadata) {
  const Kernel kernel =
      Program(assemble("spir64-unknown-unknown"), "-x spir -spir-std=1.2").kernel("reverse");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME), "values");
  EXPECT_EQ(infoList<std::size_t>(clGetKernelWorkGroupInfo, kernel, device(),
                                  CL_KERNEL_COMPILE_WORK_GROUP_SIZE)[0],
            40);

  std::vector<int> values(40);
  values[0] = 1;
  values[38] = 2;
  const Buffer<int> buffer(values);
  kernel.set(buffer).run({.global = {40}, .local = {40}});
  std::ranges::reverse(values);
  EXPECT_EQ(buffer.read(), values);
}

TEST(Spir, MayOrMayNotCountAnImageInSubstitutions) {
  constexpr const char* kWrite = R"(
      declare spir_func void @WRITE(ptr addrspace(1), <4 x i32>, <4 x i32>)
      define spir_kernel void @k(ptr addrspace(1) %image) {
        call spir_func void @WRITE(ptr addrspace(1) %image, <4 x i32> zeroinitializer,
                                   <4 x i32> splat (i32 7))
        ret void
      }

      !opencl.kernels = !{!0}
      !0 = !{ptr @k, !1, !2}
      !1 = !{!"kernel_arg_type", !"image3d_t"}
      !2 = !{!"kernel_arg_access_qual", !"write_only"})";

  for (const char* name :
       {"_Z12write_imagei11ocl_image3dDv4_iS_", "_Z12write_imagei11ocl_image3dDv4_iS0_"}) {
    const auto program =
        assemble("spir64-unknown-unknown", std::regex_replace(kWrite, std::regex("WRITE"), name));
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-x spir", nullptr, nullptr), CL_SUCCESS)
        << lastMessage();
  }
}

TEST(Spir, IsRefusedIfDamagedOrFor32Bits) {
  EXPECT_EQ(clBuildProgram(assemble("spir-unknown-unknown"), 0, nullptr, "", nullptr, nullptr),
            CL_INVALID_BINARY);
  EXPECT_THAT(lastMessage(), testing::HasSubstr("64-bit"));

  const auto damaged = programFromBinary("BC\xC0\xDE and no more");
  EXPECT_EQ(clBuildProgram(damaged, 0, nullptr, "", nullptr, nullptr), CL_INVALID_BINARY);
}

TEST(Spir, TakesAnEnumNamedLikeAnImageForANumber) {
  const Buffer<int> out(1);
  Program(assemble("spir64-unknown-unknown", R"(
      define spir_kernel void @k(ptr addrspace(1) %out, i32 %mode) !kernel_arg_base_type !0 {
        store i32 %mode, ptr addrspace(1) %out
        ret void
      }
      !0 = !{!"int*", !"image_mode_t"})"),
          "-x spir")
      .run("k", {.global = {1}}, out, 2);
  EXPECT_EQ(out.read()[0], 2);
}

}  // namespace
}  // namespace heddle::test
