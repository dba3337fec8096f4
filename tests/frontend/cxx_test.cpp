#include "sources.h"

namespace heddle::test {
namespace {

TEST(CxxForOpenCl, RunsConstructorsOnceAndInOrder) {
  for (const std::string version : {"CLC++", "CLC++2021"}) {
    const Program program(R"(
      int digits;
      template <int digit> struct Writer {
        Writer() { digits = digits * 10 + digit; }
        ~Writer() { digits = 0; }
      };
      Writer<1> first;
      Writer<2> second;
      kernel void k(global int* out) { *out = [] { return digits++; }(); })",
                          "-cl-std=" + version);
    EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
    EXPECT_EQ(valueOf(program), 12);
    EXPECT_EQ(valueOf(program), 13);
    EXPECT_EQ(valueOf(Program(programFromBinary(program.binary()))), 12);
  }
}

TEST(CxxForOpenCl, RepairsWhatClangMakesLate) {
  EXPECT_EQ(valueOf(Program(R"(
      struct Implicit { int4 v = (int4)(1, 2, 3, 4); int i = 1; int r = (v.odd[i] = 9); };
      template <typename T> struct Member { float4 truth = true; };
      template <int n> constexpr float4 isPositive = (float4)(n > 0);
      kernel void k(global int* out) {
        Implicit implicit;
        Member<int> member;
        *out = implicit.v.w * 100 + member.truth.x * 10 + isPositive<1>.x;
      })",
                            "-cl-std=CLC++2021")),
            911);
}

TEST(CxxForOpenCl, AllowsNonUniformGroups) {
  const Buffer<int> out(6);
  Program("kernel void k(global int* out) { out[get_global_id(0)] = get_local_size(0); }",
          "-cl-std=CLC++")
      .run("k", {.global = {6}, .local = {4}}, out);
  EXPECT_THAT(out.read(), testing::ElementsAre(4, 4, 4, 4, 2, 2));
}

TEST(CxxForOpenCl, DefinesAFriendOutsideItsClass) {
  EXPECT_EQ(valueOf(Program(R"(
    class Box { int value = 2; friend int open(Box); };
    int open(Box box) { return box.value; }
    kernel void k(global int* out) { *out = open(Box()); })",
                            "-cl-std=CLC++2021")),
            2);
}

TEST(CxxForOpenCl, KeepsARareBuiltInBesideAnOverloadFromANamespace) {
  EXPECT_EQ(valueOf(Program(R"(
    namespace own { float work_group_reduce_mul(float) { return 100; } }
    using namespace own;
    kernel void k(global int* out) { *out = work_group_reduce_mul(2); })",
                            "-cl-std=CLC++2021")),
            2);
}

TEST(CxxForOpenCl, DetectsARareBuiltIn) {
  EXPECT_EQ(valueOf(Program(R"(
    template <class T> auto product(T x, int) -> decltype(work_group_reduce_mul(x)) { return 1; }
    template <class T> int product(T, long) { return 0; }
    kernel void k(global int* out) { *out = product(2, 0); })",
                            "-cl-std=CLC++2021")),
            1);
}

TEST(CxxForOpenCl, DeclaresAFriendMoreThanOnce) {
  EXPECT_EQ(valueOf(Program(R"(
    class A;
    class B;
    int sum(A, B);
    class A { int value = 1; friend int sum(A, B); public: int peek(B); };
    class B { int value = 2; friend int sum(A, B); friend int A::peek(B); };
    int A::peek(B b) { return b.value; }
    int sum(A a, B b) { return a.value + b.value; }
    template <class T> class V { T value = 4; template <class U> friend U open(const V<U>&); };
    template <class U> U open(const V<U>& v) { return v.value; }
    kernel void k(global int* out) { V<int> v; A a; *out = sum(a, B()) + a.peek(B()) + open(v); })",
                            "-cl-std=CLC++2021")),
            9);
}

TEST(CxxForOpenCl, TestsTheAddressOfAChoiceBetweenAddressSpaces) {
  EXPECT_EQ(valueOf(Program(R"(
    kernel void k(global int* out) {
      int a = 1, b = 2;
      int& r = b;
      if (&(*out ? a : r)) *out = 5;
    })",
                            "-g -cl-std=CLC++2021")),
            5);
}

TEST(CxxForOpenCl, RepairsALambdaInAConstant) {
  EXPECT_EQ(valueOf(Program(R"(
    const auto& last = [](int i) { int4 v = 0; v.odd[i] = 9; return v.w; };
    template <class Pipe> void send(Pipe pipe_, int packet) { write_pipe(pipe_, &packet); }
    kernel void other(write_only pipe int p) { send(p, 1); }
    kernel void k(global int* out) { *out = last(*out + 1); })",
                            "-cl-std=CLC++2021")),
            9);
}

TEST(CxxForOpenCl, KeepsItsConstantsAndSignaturesThroughRepairs) {
  EXPECT_EQ(valueOf(Program(R"(
    constexpr int table[3] = {1, 2, 3};
    constexpr int indexOf(const int& entry) { return &entry - table; }
    constexpr int last = indexOf(table[2]);
    int shared = 30;
    template <int& R> int read() { return R; }
    template <class T> auto add(T t, int4 m) -> decltype(t + !m);
    template <class T> auto add(T t, int4 m) -> decltype(t + !m) { return t + !m; }
    kernel void k(global int* out) { *out = last + read<shared>() + add(101, (int4)(0)).x; })",
                            "-cl-std=CLC++2021")),
            132);
}

}  // namespace
}  // namespace heddle::test
