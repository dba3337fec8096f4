// The compiler is another process, and whatever happens to it the application goes on.
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <random>
#include <thread>

#include "api/helpers.h"

namespace heddle::test {
namespace {

pid_t newestCompilerIn(const std::string& log) {
  const std::string phrase = "started the compiler as process ";
  return std::stoi(log.substr(log.rfind(phrase) + phrase.size()));
}

// Until its last thread has ended. Only then is its end of the socket closed.
void waitUntilGone(pid_t process) {
  pollfd ending{.fd = static_cast<int>(syscall(SYS_pidfd_open, process, 0)), .events = POLLIN};
  if (ending.fd < 0) return;
  while (poll(&ending, 1, -1) != 1) {
  }
  close(ending.fd);
}

TEST(Compiler, IsKeptAndIsNoChildOfTheApplication) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  static volatile std::sig_atomic_t signals = 0;
  std::signal(SIGCHLD, [](int) { signals = 1; });

  EXPECT_TRUE(affineWorks(3));
  EXPECT_TRUE(affineWorks(4));
  EXPECT_EQ(countOf(logSoFar(), "started the compiler"), 1);

  check(clUnloadPlatformCompiler(platform()));
  waitUntilGone(newestCompilerIn(logSoFar()));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
  EXPECT_EQ(signals, 0);
}

TEST(Compiler, StartsForAnApplicationThatIgnoresChildrenAndHasNoPath) {
  if (ranAlone({"HEDDLE_CACHE=0", "PATH=", "LC_ALL=tr_TR.UTF-8"})) return;
  std::signal(SIGCHLD, SIG_IGN);
  EXPECT_TRUE(affineWorks(3));
}

TEST(Compiler, InheritsNoDescriptor) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  EXPECT_TRUE(affineWorks(3));

  close(ends[1]);
  char byte = 0;
  EXPECT_EQ(read(ends[0], &byte, 1), 0);
}

TEST(Compiler, EndsWithTheApplication) {
  const Outcome outcome =
      runProgram({BUILD_PROGRAM}, affineSource(3), {"HEDDLE_CACHE=0", "HEDDLE_LOG=1"});
  ASSERT_EQ(outcome.status, 0);
  waitUntilGone(newestCompilerIn(outcome.errors));
}

TEST(Compiler, MayBeKilledAtAnyMoment) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  std::mt19937 random(1);

  for (int round = 0; round < 10; ++round) {
    ASSERT_TRUE(affineWorks(round));
    const pid_t compiler = newestCompilerIn(logSoFar());
    auto result = std::async(std::launch::async, [] { return affineWorks(100); });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 20'000));
    kill(compiler, SIGKILL);

    try {
      EXPECT_TRUE(result.get());
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), CL_BUILD_PROGRAM_FAILURE);
      EXPECT_EQ(countOf(error.what(), "was killed"), 1) << error.what();
    }
    waitUntilGone(compiler);
  }
}

TEST(Compiler, IsStoppedWhenItHangs) {
  if (ranAlone({"HEDDLE_CACHE=0", "HEDDLE_BUILD_TIMEOUT=1"})) return;
  // A busy machine may itself pass so short a limit.
  const auto buildAtLast = [] {
    while (codeOf([] { EXPECT_TRUE(affineWorks(3)); }) == CL_BUILD_PROGRAM_FAILURE) {
    }
  };
  buildAtLast();

  const pid_t compiler = newestCompilerIn(logSoFar());
  kill(compiler, SIGSTOP);
  EXPECT_EQ(codeOf([] { affineWorks(3); }), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(countOf(lastMessage(), "time limit of 1 s"), 1);
  waitUntilGone(compiler);
  buildAtLast();
}

TEST(Compiler, BuildsForSeveralThreadsAtOnce) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  std::vector<std::future<bool>> results(12);
  for (int factor = 0; auto& result : results) {
    result = std::async(std::launch::async, affineWorks, ++factor, 64);
  }
  for (auto& result : results) {
    EXPECT_TRUE(result.get());
  }
  EXPECT_LE(countOf(logSoFar(), "started the compiler"), 8);
}

}  // namespace
}  // namespace heddle::test
