// Drives real gdb.
#include <gmock/gmock.h>

#include "support/process.h"

namespace heddle::test {
namespace {

using testing::HasSubstr;

std::string debug(const std::string& source, const std::vector<std::string>& commands) {
  std::vector<std::string> words{"gdb", "-nx", "-batch", "-ex", "set breakpoint pending on"};
  for (const std::string& command : commands) {
    words.insert(words.end(), {"-ex", command});
  }
  words.insert(words.end(), {"--args", RUN_KERNEL, "-g -cl-std=CL3.0"});
  const Outcome outcome = runProgram(words, source, {"HEDDLE_THREADS=1", "DEBUGINFOD_URLS="});
  return outcome.output + outcome.errors;
}

TEST(Debugger, StopsAtALineAndPrintsVariables) {
  const std::string output =
      debug(R"(int twice(int x) {
    return 2 * x;
  }
  kernel void k(global int* values, int count) {
    const int i = get_global_id(0);
    float2 pair = (float2)(i, 0.5f);
    values[i] = twice(values[i] + count);
  })",
            {"break program.cl:7 if i == 11", "run", "print count", "print values[i]", "print pair",
             "print get_global_id", "print get_local_id[0]", "print get_group_id[0]", "break twice",
             "continue", "backtrace 2", "delete", "continue"});

  EXPECT_THAT(output, HasSubstr("7\t    values[i] = twice(values[i] + count);"));
  EXPECT_THAT(output,
              HasSubstr("$1 = 16\n$2 = 11\n$3 = {11, 0.5}\n$4 = {11, 0, 0}\n$5 = 3\n$6 = 1\n"));
  EXPECT_THAT(output, HasSubstr("#0  twice (x=27)"));
  EXPECT_THAT(output, testing::ContainsRegex("#1 [^\n]* k \\(values=0x[0-9a-f]+, count=16\\)"));
  EXPECT_THAT(output, HasSubstr("32 34 36 38 40 42 44 46 48 50 52 54 56 58 60 62"));
}

TEST(Debugger, KeepsEachWorkItemsVariablesAcrossABarrier) {
  const std::string output = debug(R"(kernel void k(global int* values, int count) {
    local int tile[8];
    int mine = 10 * values[get_global_id(0)];
    tile[get_local_id(0)] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = tile[7 - get_local_id(0)];
  })",
                                   {"break program.cl:6 if get_global_id[0] == 2", "run",
                                    "print mine", "print tile", "delete", "continue"});

  EXPECT_THAT(output, HasSubstr("$1 = 20\n$2 = {0, 10, 20, 30, 40, 50, 60, 70}\n"));
  EXPECT_THAT(output, HasSubstr("70 60 50 40 30 20 10 0 150"));
}

TEST(Debugger, ShowsTheFirstWorkItemOfASubGroup) {
  const std::string output = debug(
      R"(kernel void k(global int* values, int count) {
    int total = work_group_reduce_add(values[get_global_id(0)]);
    values[get_global_id(0)] = total;
  })",
      {"break program.cl:3 if get_global_id[0] == 8", "run", "print total", "delete", "continue"});

  EXPECT_THAT(output, HasSubstr("$1 = 92\n"));
  EXPECT_THAT(output, HasSubstr("28 28 28 28 28 28 28 28 92 92"));
}

}  // namespace
}  // namespace heddle::test
