// `heddle check`, `heddle profile` and `heddle build --explain`.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "support/process.h"

namespace heddle::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string kRight = "kernel void k(global int* v, int n) { v[get_global_id(0)] += n; }";
const std::string kWrong = "kernel void k(global int* v, int n) { v[get_global_id(0) + 1] = n; }";

class ScratchFile {
 public:
  explicit ScratchFile(const std::string& name, const std::string& content = "")
      : path(testing::TempDir() + std::to_string(getpid()) + name) {
    std::ofstream(path) << content;
  }
  ~ScratchFile() { std::filesystem::remove(path); }

  const std::string path;
};

TEST(CheckCommand, IsSilentAboutARightProgram) {
  const Outcome outcome = runProgram({HEDDLE_COMMAND, "check", "--", RUN_KERNEL}, kRight);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "");
  EXPECT_THAT(outcome.output, HasSubstr("16 17 18"));
}

TEST(CheckCommand, FailsThoughTheProgramSucceeds) {
  const Outcome outcome = runProgram({HEDDLE_COMMAND, "check", "--", RUN_KERNEL}, kWrong);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("out of bounds"));
  EXPECT_THAT(outcome.output, HasSubstr("0 16 16"));
}

TEST(CheckCommand, KeepsTheProgramsOwnFailure) {
  EXPECT_EQ(runProgram({HEDDLE_COMMAND, "check", "--", "sh", "-c", "exit 7"}).status, 7);
  EXPECT_EQ(runProgram({HEDDLE_COMMAND, "check", "--", "/no/such/program"}).status, 127);
  EXPECT_EQ(runProgram({HEDDLE_COMMAND, "check"}).status, 2);
}

TEST(CheckCommand, LetsPassWhatItIsToldTo) {
  const std::string source = R"(kernel void k(global int* v, int n) {
    local int unset[8];
    const int i = get_global_id(0);
    const int other = v[i ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[i] = other + unset[i % 8];
  })";
  const auto statusIgnoring = [&](const std::string& kinds) {
    return runProgram({HEDDLE_COMMAND, "check", "--", RUN_KERNEL}, source,
                      {"HEDDLE_CHECK_IGNORE=" + kinds})
        .status;
  };
  EXPECT_EQ(statusIgnoring("uninitialized"), 1);
  EXPECT_EQ(statusIgnoring("fences"), 1);
  EXPECT_EQ(statusIgnoring("uninitialized,fences"), 0);
  EXPECT_EQ(statusIgnoring("races,uninitialized"), 0);
  EXPECT_EQ(statusIgnoring("races,uninitialized,bounds"), 1);
}

TEST(CheckCommand, IgnoresTheKernelsAndFilesThatItIsToldTo) {
  const auto statusWith = [](const char* flag, const char* patterns) {
    return runProgram({HEDDLE_COMMAND, "check", flag, patterns, "--", RUN_KERNEL},
                      "#line 1 \"library/scan.cl\"\n" + kWrong)
        .status;
  };
  EXPECT_EQ(statusWith("--ignore-kernels", "other,k*"), 0);
  EXPECT_EQ(statusWith("--ignore-kernels", "other"), 1);
  EXPECT_EQ(statusWith("--ignore-files", "scan.cl"), 0);
  EXPECT_EQ(statusWith("--ignore-files", "*library/*"), 0);
  EXPECT_EQ(statusWith("--ignore-files", "mine.cl"), 1);
}

TEST(CheckCommand, AsAGpuShowsWhatOnlyAGpuWouldPunish) {
  for (const auto& [mistake, report] : std::map<std::string, std::string>{
           {"histogram-not-cleared", "uninitialized global memory: atomic update"},
           {"half-uploaded", "offset 128 of global argument v"},
           {"not-unmapped", "argument v is mapped"},
           {"mapped-once-to-watch", "argument v is mapped"},
           {"large-group", "exceeds 1024x1024x64"},
           {"deep-group", "exceeds 1024x1024x64"},
           {"much-local-memory", "65536 bytes of local memory"},
           {"large-constant-buffer", "constant argument table"},
           {"heap-pointer", "host memory that the device cannot reach"},
           {"heap-pointer-in-a-buffer", "in no argument or variable"},
           {"small-sub-groups", "offset 64 of global argument v"}}) {
    const Outcome onCpu = runProgram({HEDDLE_COMMAND, "run", "--", PLANT_MISTAKE, mistake});
    EXPECT_EQ(onCpu.output + onCpu.errors, "") << mistake;
    const Outcome outcome =
        runProgram({HEDDLE_COMMAND, "check", "--as-gpu", "--", PLANT_MISTAKE, mistake});
    EXPECT_EQ(outcome.status, 1) << mistake;
    EXPECT_THAT(outcome.errors, HasSubstr(report)) << mistake;
  }
  EXPECT_EQ(runProgram({HEDDLE_COMMAND, "check", "--as-gpu", "--", PLANT_MISTAKE, "none"}).status,
            0);
}

TEST(CheckCommand, ReportsTheCallsThatHeddleLetsPass) {
  for (const auto& [mistake, report] : std::map<std::string, std::string>{
           {"mapped-twice", "already mapped"},
           {"other-context", "another context"},
           {"no-argument-info", "-cl-kernel-arg-info"},
           {"above-the-kernels-size", "CL_KERNEL_WORK_GROUP_SIZE"}}) {
    const std::vector<std::string> command{HEDDLE_COMMAND, "check", "--", PLANT_MISTAKE, mistake};
    const Outcome outcome = runProgram(command);
    EXPECT_EQ(outcome.status, 1) << mistake;
    EXPECT_THAT(outcome.errors, HasSubstr(report));
    EXPECT_EQ(runProgram(command, "", {"HEDDLE_CHECK_IGNORE=calls"}).status, 0) << mistake;
  }
}

TEST(CheckCommand, ChangesNoAnswerToAQuery) {
  const std::string source = R"(kernel void k(global int* v, int n) {
    local int unused[100];
    int own[50];
    for (int i = 0; i < 50; ++i) unused[get_local_id(0)] = own[i] = i * n;
    v[get_global_id(0)] = own[v[get_global_id(0)]];
  })";
  const auto answersOf = [&](const char* command) {
    return runProgram({HEDDLE_COMMAND, command, "--", RUN_KERNEL, "", "queries"}, source).output;
  };
  EXPECT_THAT(answersOf("run"), HasSubstr("multiple"));
  EXPECT_EQ(answersOf("check"), answersOf("run"));
}

TEST(ProfileCommand, ExplainsAKernelAsItWasBuiltAndLaunched) {
  const Outcome outcome =
      runProgram({HEDDLE_COMMAND, "profile", "--explain", "--", RUN_KERNEL, "-DLEFT=abs(i-1)%n"},
                 R"(kernel void k(global int* v, int n) {
    const int i = get_global_id(0);
    v[i] = exp((float)v[LEFT]) * sin((float)i) + n;
  })",
                 {"HEDDLE_SPECIALIZE=eager"});
  EXPECT_THAT(outcome.errors, HasSubstr("100% of the kernels' time: kernel k: vectorized"));
  EXPECT_THAT(outcome.errors, HasSubstr("<source>:3: v[i] = exp("));
  EXPECT_THAT(outcome.errors, HasSubstr("border: the index is clamped"));
  EXPECT_THAT(outcome.errors,
              HasSubstr("a variant for narrow addressing, disjoint buffers, global size 16x1x1"));
  EXPECT_THAT(outcome.errors, Not(ContainsRegex("\ncode ")));
}

TEST(ProfileCommand, PrintsATable) {
  const Outcome outcome = runProgram({HEDDLE_COMMAND, "profile", "--", RUN_KERNEL}, kRight);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, ContainsRegex("\nkernel +1 [^\n]* k\n"));
  EXPECT_THAT(outcome.errors, ContainsRegex("\nbuild +1 [^\n]* k\n"));
  EXPECT_THAT(outcome.errors, ContainsRegex("\ntransfer +1 [^\n]* read buffer\n"));
}

TEST(ProfileCommand, WritesValidJsonWhateverTheNames) {
  const ScratchFile file("time line.json");
  // A shell adds a record with a name that only SPIR-V could give a kernel.
  const Outcome outcome =
      runProgram({HEDDLE_COMMAND, "profile", "--timeline", file.path, "--", "sh", "-c",
                  R"("$0" && printf 'kernel 1 1 5 5 1 %s\n' "$1" >> "$HEDDLE_PROFILE")", RUN_KERNEL,
                  " a\"b\\c\t\x01\xE9"},
                 kRight);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;

  const auto events = nlohmann::json::parse(std::ifstream(file.path)).at("traceEvents");
  ASSERT_EQ(events.size(), 4);
  EXPECT_EQ(events[1]["name"], "k");
  EXPECT_EQ(events[1]["args"]["work-items"], 16);
  EXPECT_EQ(events[2]["args"]["bytes"], 64);
  EXPECT_EQ(events[3]["name"], " a\"b\\c\t\x01\xEF\xBF\xBD");
}

TEST(ProfileCommand, RefusesABadPathBeforeItRuns) {
  const Outcome outcome =
      runProgram({HEDDLE_COMMAND, "profile", "--timeline", "/no/such/file", "--", "echo", "ran"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.output, "");
}

TEST(Explain, NamesWhatCostsSpeedByLine) {
  const ScratchFile file("slow.cl",
                         R"(kernel void k(global float* out, global float* in, global int* at) {
  const int i = get_global_id(0);
  float x = in[at[i]];
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i] = exp(x) * sin(x) * log(x);
  if (x < 0) printf("%d", i);
}
kernel void spin(volatile global int* flag) { while (*flag != get_global_id(0)) {} })");

  const Outcome outcome = runProgram({HEDDLE_COMMAND, "build", "--explain", file.path});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("kernel k: vectorized along dimension 0"));
  EXPECT_THAT(outcome.output, HasSubstr(file.path + ":3: float x = in[at[i]];\n"));
  EXPECT_THAT(outcome.output, ContainsRegex(":3: [^\n]*\n(    [^\n]*\n)*    indirect"));
  EXPECT_THAT(outcome.output,
              ContainsRegex(":3: [^\n]*\n(    [^\n]*\n)*    kept across a barrier"));
  EXPECT_THAT(outcome.output, ContainsRegex(":5: [^\n]*\n    contiguous"));
  EXPECT_THAT(outcome.output, ContainsRegex(":6: [^\n]*\n(    [^\n]*\n)*    per lane"));
  EXPECT_THAT(outcome.output, HasSubstr("kernel spin: scalar, since a work-item may wait"));

  const Outcome ordinary = runProgram({HEDDLE_COMMAND, "build", "--options=-g", file.path});
  EXPECT_THAT(ordinary.output + ordinary.errors, Not(HasSubstr("indirect")));
}

}  // namespace
}  // namespace heddle::test
