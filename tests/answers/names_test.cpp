// A program may use names that mean something to the compiler.
#include "answers/answers.h"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Names, AConstantMayHaveThatOfALibraryFunction) {
  const Buffer<int> out(4);
  Program(R"(
      constant int memset[4] = {7, 7, 7, 7};
      kernel void k(global int* out) {
        const int i = get_global_id(0);
        int zeros[9000] = {0};
        zeros[out[i]] = memset[i];
        out[i] = zeros[out[i] * i] + zeros[i + 1];
      })",
          "-w")
      .run("k", {.global = {4}}, out);
  EXPECT_THAT(out.read(), Each(7));
}

TEST(Names, AKernelMayBeCalledLlvm) {
  const Buffer<int> out(2);
  Program(R"(
      kernel void llvm(global int* out) {
        local int ids[2];
        constant int factors[2] = {3, 5};
        const int i = get_local_id(0);
        ids[i] = i + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = ids[1 - i] * factors[i];
      })")
      .run("llvm", {.global = {2}, .local = {2}}, out);
  EXPECT_THAT(out.read(), ElementsAre(6, 5));
}

TEST(Names, AttributesForOtherToolsChangeNothing) {
  const Program program(R"(
      #define NOTE __attribute__((annotate("note")))
      typedef struct { int first NOTE; } Record;
      constant int one NOTE __attribute__((used)) = 1;
      __attribute__((used)) kernel void used(global int* out) { out[get_global_id(0)] += one; }
      NOTE kernel void noted(global Record* out) {
        const int i NOTE = get_global_id(0);
        out[i].first += 10;
      })");
  const Buffer<int> out(64);
  program.run("used", {.global = {64}}, out);
  program.run("noted", {.global = {64}}, out);
  EXPECT_THAT(out.read(), Each(11));
}

TEST(Names, AnOptionMayDefineAnOrdinaryWord) {
  const Buffer<int> out(1);
  Program("kernel void k(global int* out) { *out = bits; }", "-cl-std=CL3.0 -Dbits=8")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), Each(8));
}

TEST(Names, ASecondOverloadMayReplaceABuiltin) {
  const Buffer<int> out(2);
  Program(R"(
      static int __attribute__((overloadable)) popcount(float x) { return 3; }
      static int __attribute__((overloadable)) popcount(int x) { return 5; }
      kernel void k(global int* out) { out[0] = popcount(1.0f), out[1] = popcount(1); })")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(3, 5));
}

TEST(Names, AnInlineKernelMayHaveCLinkage) {
  const Buffer<int> out(1);
  Program(R"(extern "C" { inline kernel void k(global int* out) { *out = 3; } })", "-cl-std=CLC++")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), Each(3));
}

}  // namespace
}  // namespace heddle::test
