#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/instruction_sets.h"
#include "support/opencl.h"
#include "support/process.h"

namespace heddle::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;

class Command : public testing::Test {
 protected:
  Command() { fs::create_directories(folder_); }
  ~Command() override { fs::remove_all(folder_); }

  std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }

  // The only drivers registered are the .icd files that a test writes.
  Outcome heddle(std::vector<std::string> arguments, std::vector<std::string> settings = {}) const {
    arguments.insert(arguments.begin(), command_);
    settings.push_back("OCL_ICD_VENDORS=" + folder_.string());
    settings.push_back("HEDDLE_CACHE_DIR=" + (folder_ / "cache").string());
    return runProgram(arguments, "", settings);
  }

  std::string command_ = HEDDLE_COMMAND;
  const fs::path folder_ = testing::TempDir() + "heddle \"données\" " + std::to_string(getpid());
};

TEST_F(Command, HasTheDriversVersion) {
  EXPECT_EQ(heddle({"--version"}).output,
            "heddle " + info<std::string>(clGetDeviceInfo, device(), CL_DRIVER_VERSION) + "\n");
}

TEST_F(Command, NamesBadInputInOneLine) {
  const std::string kernel = write("k.cl", "kernel void k() {}");
  for (const std::vector<std::string>& arguments : {std::vector<std::string>{"--culprit"},
                                                    {"build", "culprit.cl"},
                                                    {"build", kernel, "--options=-culprit"},
                                                    {"build", kernel, "-o", "/dev/null/culprit"}}) {
    const Outcome outcome = heddle(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr("culprit"));
    EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1);
  }
}

TEST_F(Command, RunsAProgramOnHeddleAlone) {
  write("other.icd", HEDDLE_CRASHING_DRIVER);
  const Outcome outcome = heddle({"run", "--", command_, "doctor", "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  EXPECT_EQ(json::parse(outcome.output)["drivers"].size(), 1);

  EXPECT_EQ(heddle({"run", "--", "/bin/sh", "-c", "exit $#", "sh", "--help", "", "[a,b]"}).status,
            3);
  EXPECT_EQ(heddle({"run", "--", "no such program"}).status, 127);
}

TEST_F(Command, DoctorSaysWhyThereIsNoGpu) {
  const auto reasonWith = [&](const std::string& setting) {
    const Outcome outcome =
        heddle({"run", "--", "/usr/bin/env", setting, command_, "doctor", "--json"});
    return json::parse(outcome.output)["drivers"][0]["why_no_gpu"];
  };
  EXPECT_THAT(reasonWith("HEDDLE_GPU=0").get<std::string>(), HasSubstr("HEDDLE_GPU=0 hides"));
  EXPECT_TRUE(reasonWith("HEDDLE_AS_GPU=1").is_null());
}

TEST_F(Command, BuildsWhatTheDriverCanLoad) {
  write("value.h", "#define VALUE (BASE + 2)");
  const std::string file =
      write("k.cl",
            "\xEF\xBB\xBF#include \"value.h\"\r\nkernel void k(global int* out) { *out = VALUE; }");
  const Outcome binary = heddle({"build", file, "--options=-D BASE=40", "-o", "-"});
  ASSERT_EQ(binary.status, 0) << binary.errors;

  const Buffer<int> out(1);
  Program(programFromBinary(binary.output)).run("k", {.global = {1}}, out);
  EXPECT_EQ(out.read()[0], 42);

  EXPECT_THAT(heddle({"build", file, "--options=-D BASE=40", "--emit", "ir", "-o", "-"}).output,
              HasSubstr("store i32 42"));
  EXPECT_THAT(heddle({"build", file, "--options=-D BASE=40", "--emit", "asm", "-o", "-"}).output,
              HasSubstr("\tretq"));
}

TEST_F(Command, CountsTheOptimizationsThatAreNotDisabled) {
  const std::string file = write("k.cl", R"(
      kernel void k(global uint* values) {
        uint value = values[get_global_id(0)];
        for (int i = 0; i < 3; ++i) value = value * value + i;
        for (int i = 0; i < 4; ++i) value ^= value >> (i + 1);
        values[get_global_id(0)] = value;
      })");
  const auto explain = [&](const std::string& disabled) {
    return heddle({"build", file, "--explain"}, {"HEDDLE_DISABLE=" + disabled}).output;
  };
  EXPECT_THAT(explain(""), HasSubstr("unrolling (2), vectorization (1)"));
  EXPECT_THAT(explain("unrolling"),
              testing::AllOf(HasSubstr("vectorization (1)"), testing::Not(HasSubstr("unrolling"))));
  EXPECT_THAT(explain("all"), HasSubstr("\n  optimizations: none\n"));
}

TEST_F(Command, PrintsDiagnosticsAsACompilerDoes) {
  const std::string file = write("broken.cl", "\nkernel void k() { missing; } // \xB5");
  const Outcome outcome = heddle({"build", file});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, testing::StartsWith(file + ":2:19: error:"));
  EXPECT_EQ(json::parse(heddle({"build", file, "--json"}).output)["succeeded"], false);
}

TEST_F(Command, ShowsAndClearsOnlyTheCache) {
  const auto entries = [&] { return json::parse(heddle({"cache", "--json"}).output)["entries"]; };
  EXPECT_EQ(entries(), 0);
  heddle({"build", write("k.cl", "kernel void k() {}")});
  EXPECT_EQ(entries(), 1);

  const std::string bystander = write("cache/notes.entry", "not Heddle's");
  EXPECT_EQ(heddle({"cache", "--clear"}).status, 0);
  EXPECT_EQ(entries(), 0);
  EXPECT_TRUE(fs::exists(bystander));
}

TEST_F(Command, SaysWhatAnOldProcessorLacks) {
  if (!hasInstructionSet("sse4.2")) GTEST_SKIP() << "no AArch64 processor is too old";
  EXPECT_THAT(runProgram({"qemu-x86_64", "-cpu", "core2duo", HEDDLE_COMMAND, "doctor"}).output,
              HasSubstr("PROBLEM:   the processor lacks SSE4.2\n"));
}

TEST_F(Command, ExplainsEachBrokenDriver) {
  write("1.icd", "/nowhere/libgone.so\n");
  write("2.icd", write("libtext.so", std::string(4096, 'x')));
  write("3.icd", HEDDLE_CRASHING_DRIVER);
  write("4.icd", "");
  write("5.icd", HEDDLE_LIBRARY "\n");

  const Outcome outcome = heddle({"doctor", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const json drivers = json::parse(outcome.output)["drivers"];
  ASSERT_EQ(drivers.size(), 5);
  EXPECT_THAT(drivers[0]["problem"].get<std::string>(),
              HasSubstr("libgone.so, which does not exist"));
  EXPECT_THAT(drivers[1]["problem"].get<std::string>(), HasSubstr("cannot be loaded"));
  EXPECT_THAT(drivers[2]["problem"].get<std::string>(), HasSubstr("crashes"));
  EXPECT_THAT(drivers[3]["problem"].get<std::string>(), HasSubstr("names no library"));
  EXPECT_TRUE(drivers[4]["problem"].is_null());
}

TEST_F(Command, WorksOnceInstalledElsewhere) {
  // Naming the component keeps the manifest of a real installation from being overwritten.
  const Outcome installed = runProgram({HEDDLE_CMAKE, "--install", HEDDLE_BUILD_FOLDER, "--prefix",
                                        "/usr", "--component", "Unspecified"},
                                       "", {"DESTDIR=" + folder_.string()});
  ASSERT_EQ(installed.status, 0) << installed.errors;

  command_ = folder_ / "usr/bin/heddle";
  const Outcome outcome = heddle({"doctor", "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_TRUE(
      fs::equivalent(json::parse(outcome.output)["drivers"][0]["library"].get<std::string>(),
                     folder_ / "usr/lib/libheddle.so"));
}

}  // namespace
}  // namespace heddle::test
