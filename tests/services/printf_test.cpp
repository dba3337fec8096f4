#include <gmock/gmock.h>

#include <sstream>

#include "support/opencl.h"

namespace heddle::test {
namespace {

struct Printed {
  std::string text;
  std::vector<int> results;
};

Printed runStatements(const std::string& statements, std::size_t items = 1,
                      std::size_t results = 1) {
  const Program program(
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
      "kernel void k(global int* r) { int i = get_global_id(0); " +
          statements + " }",
      "-w");
  const Buffer<int> returned(results, 7);
  testing::internal::CaptureStdout();
  program.run("k", {.global = {items}}, returned);
  return {testing::internal::GetCapturedStdout(), returned.read()};
}

TEST(Printf, FormatsScalarsAsCDoes) {
  const Printed printed = runStatements(R"(
    r[0] = printf("[%-5d|%+05i|%#x|%#o|%.3u|%c|%5.2s] 100%%\n", i - 3, 42, 255, 8, 7, 'q', "text");
    printf("%hhd %hhu %hd %hX %ld %lu %zu %td\n", 200, -1, 40000, -1, LONG_MIN, ULONG_MAX, sizeof(int3), r - (r + 2));
    printf("%f %.2e %G %a %8.3f %f %F\n", 1.5f, 12345.678, 1e-10, 0.5, (half)2.25f, -INFINITY, NAN);
    printf("no arguments");)");
  EXPECT_EQ(printed.text,
            "[-3   |+0042|0xff|010|007|q|   te] 100%\n"
            "-56 255 -25536 FFFF -9223372036854775808 18446744073709551615 16 -2\n"
            "1.500000 1.23e+04 1E-10 0x1p-1    2.250 -inf NAN\n"
            "no arguments");
  EXPECT_EQ(printed.results[0], 0);
}

TEST(Printf, SeparatesComponentsWithCommas) {
  EXPECT_EQ(
      runStatements(R"(
    printf("%v3hhd %#v4hhx %v2hu %3v2hld|", (char3)(-1, 2, -128), (uchar4)(250 + i), (ushort2)(65535, 1), (int2)(-5, 6));
    printf("%v8ld %.1v3hlf %.2v2lf %gv %.1v2hf", (long8)(1L << 33), (float3)(1, 2, 3), (double2)(0.25), 2.0, (half2)(0.5f));)")
          .text,
      "-1,2,-128 0xfa,0xfa,0xfa,0xfa 65535,1  -5,  6|8589934592,8589934592,8589934592,8589934592,"
      "8589934592,8589934592,8589934592,8589934592 1.0,2.0,3.0 0.25,0.25 2v 0.5,0.5");
}

TEST(Printf, PrintsOneWholeLineForEachActiveWorkItem) {
  std::istringstream text(
      runStatements(R"(if (i % 3 == 0) printf("%d %s\n", i, i % 2 ? "odd" : "even");)", 3000).text);
  std::map<int, std::string> lines;
  int item = 0;
  for (std::string word; text >> item >> word;) {
    EXPECT_TRUE(lines.emplace(item, word).second);
    EXPECT_EQ(item % 3, 0);
    EXPECT_EQ(word, item % 2 != 0 ? "odd" : "even");
  }
  EXPECT_EQ(lines.size(), 1000);
}

TEST(Printf, ConvertsANumberOfTheWrongKind) {
  EXPECT_EQ(runStatements(R"(printf("%d %ld %.1f %d", 2.75f, -1, 3, get_global_size(0));)").text,
            "2 -1 3.0 1");
}

TEST(Printf, RefusesWhatItCannotPrint) {
  if (isGpu()) GTEST_SKIP() << "the format is read after the kernel has ended";
  const Printed printed = runStatements(R"(
    r[0] = printf("%d %d", 1);
    r[1] = printf("%s", 12345);
    r[2] = printf("%n", r);
    r[3] = printf("%v4hld", (int2)(1));
    r[4] = printf("%99999999999999999999999d", 1);
    r[5] = printf("ends in %");)",
                                        1, 6);
  EXPECT_EQ(printed.text, "");
  EXPECT_THAT(printed.results, testing::Each(-1));
}

}  // namespace
}  // namespace heddle::test
