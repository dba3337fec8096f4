// Builds work under tools that stand between the application and the system, and when the system
// changes around the application.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <future>
#include <thread>

#include "api/helpers.h"

namespace heddle::test {
namespace {

namespace fs = std::filesystem;

#ifdef SYS_poll
constexpr int kPollCall = SYS_poll;
#else
constexpr int kPollCall = SYS_ppoll;
#endif

// As ranAlone, but `command` starts the process. That must print nothing to stderr.
bool ranUnder(std::vector<std::string> command, std::vector<std::string> settings = {}) {
  if (std::getenv("HEDDLE_TEST_ALONE") != nullptr) return false;

  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  command.push_back(fs::read_symlink("/proc/self/exe"));
  command.push_back(std::string("--gtest_filter=") + test.test_suite_name() + '.' + test.name());
  settings.insert(settings.end(), {"HEDDLE_TEST_ALONE=1", "HEDDLE_CACHE=0", "HEDDLE_LOG="});

  const Outcome outcome = runProgram(command, "", settings);
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_EQ(outcome.errors, "");
  EXPECT_EQ(countOf(outcome.output, "PASSED"), 1) << outcome.output;
  return true;
}

// A copy of the library and of its compiler, which the test's own process then uses.
bool ranOnOwnInstallation() {
  if (std::getenv("HEDDLE_TEST_ALONE") != nullptr) return false;

  const TemporaryFolder folder;
  const fs::path library = LIBRARY;
  fs::copy_file(library, folder.path() / "libheddle.so");
  fs::create_directory(folder.path() / "heddle");
  fs::copy_file(library.parent_path() / "heddle/heddle-compiler",
                folder.path() / "heddle/heddle-compiler");
  writeFile(folder.path() / "heddle.icd", (folder.path() / "libheddle.so").string() + '\n');
  return ranUnder({}, {"OCL_ICD_VENDORS=" + folder.path().string()});
}

fs::path ownCompiler() {
  return fs::path(std::getenv("OCL_ICD_VENDORS")) / "heddle/heddle-compiler";
}

// Vectors with a remainder, masks, gathers, a barrier and a function of SLEEF.
void runVariedKernel() {
  const Program program(R"(
    kernel void k(global int* out, global const uchar* bytes) {
      local int tile[10];
      const int i = get_global_id(0);
      tile[get_local_id(0)] = popcount(i) + rint(tgamma(3.0f + bytes[0]));
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i % 3 != 0) out[i] = tile[9 - get_local_id(0)] + bytes[i * 7 % 50];
    })");
  std::vector<cl_uchar> bytes(50);
  std::ranges::copy(iota(50), bytes.begin());
  const Buffer<int> out(1010, -1);
  program.run("k", {.global = {1010}, .local = {10}}, out, Buffer<cl_uchar>(bytes));

  std::vector<int> expected(1010, -1);
  for (unsigned i = 0; i < expected.size(); ++i) {
    const unsigned mirrored = (i / 10 * 10) + 9 - (i % 10);
    if (i % 3 != 0) expected[i] = std::popcount(mirrored) + 2 + (i * 7 % 50);
  }
  EXPECT_EQ(out.read(), expected);
}

TEST(UnusualHost, MemcheckHasNothingToReport) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers do not run under Valgrind";
  if (ranUnder({"valgrind", "--quiet", "--leak-check=full"}, {"HEDDLE_SPECIALIZE=eager"})) return;
  runVariedKernel();
  EXPECT_TRUE(affineWorks(3, 100'000));

  // Elsewhere, the variants of these read ahead, and so past the end of the buffer.
  const Program program(R"(
    kernel void search(global const int* in, global int* out) {
      int place = 3;
      while (in[place] != 1023) ++place;
      out[get_global_id(0)] = place;
    }
    kernel void look_up(global const int* in, global int* out) {
      out[get_global_id(0)] = in[1023 + (out[get_global_id(0)] & 15)];
    })");
  const Buffer<int> in(iota(1024));
  const Buffer<int> found(4);
  program.run("search", {.global = {4}, .local = {1}}, in, found);
  EXPECT_EQ(found.read(), std::vector(4, 1023));
  const Buffer<int> lookedUp(256);
  program.run("look_up", {.global = {256}}, in, lookedUp);
  EXPECT_EQ(lookedUp.read(), std::vector(256, 1023));
}

// The compiler itself runs on the real processor, which has more.
TEST(UnusualHost, AnEmulatedProcessorGetsOnlyItsOwnInstructions) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers do not run under qemu";
  const bool isArm = hasInstructionSet("neon");
  if (ranUnder({isArm ? "qemu-aarch64" : "qemu-x86_64", "-cpu", isArm ? "cortex-a53" : "Nehalem"}))
    return;
  ASSERT_FALSE(hasInstructionSet(isArm ? "sve" : "avx2"));
  runVariedKernel();
}

TEST(UnusualHost, TheMainThreadMayHaveEnded) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers need the main thread";
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  std::thread([mainThread = pthread_self()] {
    pthread_join(mainThread, nullptr);
    _exit(affineWorks(3) ? 0 : 1);
  }).detach();
  // Not pthread_exit, whose unwinding the test framework would catch.
  syscall(SYS_exit, 1);
}

TEST(UnusualHost, ProcNeedNotBeMounted) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers need /proc";
  if (runProgram({"unshare", "--map-root-user", "--mount", "true"}).status != 0) {
    GTEST_SKIP() << "this user may not have mounts of its own";
  }
  if (ranUnder({"unshare", "--map-root-user", "--mount"})) return;
  ASSERT_EQ(mount("none", "/proc", "tmpfs", 0, nullptr), 0);
  runVariedKernel();
}

TEST(UnusualHost, WorkingDirectoriesMayBeDeleted) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  {
    const TemporaryFolder folder;
    fs::current_path(folder.path());
    EXPECT_TRUE(affineWorks(3));
  }
  EXPECT_TRUE(affineWorks(4));
  check(clUnloadPlatformCompiler(platform()));
  EXPECT_TRUE(affineWorks(5));

  EXPECT_EQ(codeOf([] { Program("#include \"etc/passwd\""); }), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(countOf(lastMessage(), "file not found"), 1) << lastMessage();
}

TEST(UnusualHost, TheLibraryPathMayLeadToUselessLibraries) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  const TemporaryFolder folder;
  for (const char* name : {"libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libzstd.so.1"}) {
    writeFile(folder.path() / name, "");
  }
  setenv("LD_LIBRARY_PATH", folder.path().c_str(), 1);
  EXPECT_TRUE(affineWorks(3));
}

TEST(UnusualHost, ACompilerThatCannotStartSaysWhy) {
  if (ranAlone({"HEDDLE_CACHE=0", "HEDDLE_LOG="})) return;
  const TemporaryFolder folder;
  writeFile(folder.path() / "libm.so.6", "");
  setenv("LD_LIBRARY_PATH", folder.path().c_str(), 1);
  EXPECT_EQ(codeOf([] { affineWorks(3); }), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(countOf(lastMessage(), "libm.so.6: file too short"), 1) << lastMessage();
}

TEST(UnusualHost, ThePackageMayBeUpgradedOrRemoved) {
  if (ranOnOwnInstallation()) return;
  ASSERT_NE(context(), nullptr);
  closefrom(3);

  fs::remove(ownCompiler());
  fs::copy_file("/bin/false", ownCompiler());
  EXPECT_TRUE(affineWorks(3));

  check(clUnloadPlatformCompiler(platform()));
  fs::remove(ownCompiler());
  EXPECT_TRUE(affineWorks(4));
}

// The library cannot tell this from a variant that its own thread builds between two calls.
TEST(UnusualHost, DescriptorsMayBeReusedDuringABuild) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers report the close itself";
  const TemporaryFolder cache;
  if (ranAlone({"HEDDLE_CACHE_DIR=" + cache.path().string()})) return;
  const Program debuggable(affineSource(3), "-g");
  const std::string phrase = "started the compiler as process ";
  const pid_t compiler = std::stoi(logSoFar().substr(logSoFar().find(phrase) + phrase.size()));

  // The build then waits for its answer, with the cache's files open.
  kill(compiler, SIGSTOP);
  std::atomic<pid_t> builder = 0;
  auto result = std::async(std::launch::async, [&] {
    builder = gettid();
    return affineWorks(4);
  });
  const auto isPolling = [&] {
    return readFile("/proc/self/task/" + std::to_string(builder) + "/syscall")
        .starts_with(std::to_string(kPollCall) + ' ');
  };
  while (!isPolling()) {
    std::this_thread::yield();
  }

  // The folder would show a write to what the library takes for its cache.
  const TemporaryFolder own;
  // The numbers in use may have gaps. Going down fills those before the build can notice.
  const int folder = fcntl(open(own.path().c_str(), O_RDONLY), F_DUPFD, 16);
  for (int number = folder - 1; number >= 3; --number) {
    dup2(folder, number);
  }
  EXPECT_TRUE(result.get());
  kill(compiler, SIGCONT);

  EXPECT_TRUE(fs::is_empty(own.path()));
  for (int number = 3; number < folder; ++number) {
    EXPECT_EQ(fs::read_symlink("/proc/self/fd/" + std::to_string(number)), own.path());
  }
}

}  // namespace
}  // namespace heddle::test
