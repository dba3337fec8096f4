// The library maps native code itself, without the system's dynamic linker.
#include <link.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "api/helpers.h"

namespace heddle::test {
namespace {

int objectsOfDynamicLinker() {
  int count = 0;
  const auto add = [](dl_phdr_info*, std::size_t, void* sum) {
    ++*static_cast<int*>(sum);
    return 0;
  };
  dl_iterate_phdr(add, &count);
  return count;
}

int mappingCount() {
  return countOf(readFile("/proc/self/maps"), "\n");
}

// The dynamic linker's time grows with its list, and the system limits a process's mappings.
TEST(Loading, AProgramTakesOneMappingAndNothingElse) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers make mappings of their own";
  if (ranAlone({"HEDDLE_LOG="})) return;
  const std::string binary = Program(affineSource(3)).binary();
  const int objects = objectsOfDynamicLinker();
  const int mappings = mappingCount();
  const std::size_t descriptors = filesIn("/proc/self/fd").size();

  std::vector<Program> programs;
  while (programs.size() < 2000) {
    programs.emplace_back(programFromBinary(binary));
  }
  EXPECT_EQ(objectsOfDynamicLinker(), objects);
  EXPECT_LE(mappingCount(), mappings + 2100);
  EXPECT_EQ(filesIn("/proc/self/fd").size(), descriptors);
  EXPECT_EQ(runAffine(programs.front()), affineValues(3));
}

TEST(Loading, VariablesAreAlignedZeroedAndRelocated) {
  const Program program(R"(
    global int zeros[100000] __attribute__((aligned(65536)));
    global int seven = 7;
    global int* global pointer = &seven;
    constant int table[] = {10, 20};
    constant int* constant rows[] = {&table[0], &table[1]};
    kernel void k(global int* out) {
      volatile ulong address = (ulong)zeros;
      out[0] = address % 65536 + zeros[99999 - out[0]]++ + *pointer + *rows[out[1]];
    })",
                        "-cl-std=CL2.0");
  const Buffer<int> out({0, 1});
  program.run("k", kSingleItem, out);
  EXPECT_EQ(out.read()[0], 27);
}

TEST(Loading, KernelsFindWhatTheProcessorLacks) {
  if (ranAlone({kOnLeastInstructionSet})) return;
  const Program program(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float* v) {
      v[0] = (half)v[0] * (half)(double)v[1] + fma(v[1], v[2], v[3]) + rint(tgamma(v[3]));
    })");
  const Buffer<float> values({1.5, 2, 3, 4});
  program.run("k", kSingleItem, values);
  EXPECT_EQ(values.read()[0], 3 + 10 + 6);
}

TEST(Loading, TheChildOfAForkCanLoadWhileItsParentDid) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers hold locks across a fork";
  if (ranAlone({"HEDDLE_LOG="})) return;
  const std::string source = "kernel void k(global float* v) { *v = tgamma(*v); }";
  const std::string binary = Program(source, "-g").binary();
  const auto load = [&] { const Program program(programFromBinary(binary)); };
  const std::jthread loader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      load();
    }
  });

  for (int round = 0; round < 100; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      load();
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

TEST(Loading, ADebuggerCanAttachAndSeesKernelsThatWereBuiltForIt) {
  if (kIsSanitized) GTEST_SKIP() << "gdb takes long to read a sanitized program";
  if (ranAlone()) return;
  const Program plain(affineSource(3));
  const Program debuggable("\nkernel void findMe(global int* out) { *out = 1; }", "-g");
  closefrom(3);

  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  const Outcome gdb = runProgram(
      {"gdb", "-nx", "-batch", "-p", std::to_string(getpid()), "-ex", "break program.cl:2"}, "",
      {"DEBUGINFOD_URLS="});
  // Mappings lie near the top of the address space.
  EXPECT_EQ(countOf(gdb.output, "Breakpoint 1 at 0x7") + countOf(gdb.output, "Breakpoint 1 at 0xf"),
            1)
      << gdb.output << gdb.errors;
}

TEST(Loading, UnderPerfCodeComesFromAFileThatStays) {
  const TemporaryFolder cache;
  if (ranAlone({"PERF_BUILDID_DIR=/", "HEDDLE_CACHE_DIR=" + cache.path().string()})) {
    const auto files = filesIn(cache.path() / "heddle-debug");
    ASSERT_EQ(files.size(), 1);
    EXPECT_EQ(countOf(runProgram({"nm", files[0]}).output, " k.groups\n"), 1);
    return;
  }
  const Program program(affineSource(3));
  EXPECT_EQ(runAffine(program), affineValues(3));
  EXPECT_EQ(countOf(readFile("/proc/self/maps"), "heddle-debug/kernels-"), 1);
}

}  // namespace
}  // namespace heddle::test
