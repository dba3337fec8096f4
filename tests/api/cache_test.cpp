#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <future>

#include "api/helpers.h"

namespace heddle::test {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  fs::path cache() const { return folder_.path() / "cache"; }
  fs::path work() const { return folder_.path() / "work"; }

  // Builds in another process, and says whether that had to start a compiler.
  bool compiles(const std::string& source, const std::string& options = "",
                std::vector<std::string> settings = {}) {
    const Outcome outcome = build(source, options, std::move(settings));
    lastBinary_ = outcome.output;
    return countOf(outcome.errors, "started the compiler") != 0;
  }

  Outcome build(const std::string& source, const std::string& options = "",
                std::vector<std::string> settings = {}) const {
    fs::create_directories(work());
    settings.insert(settings.begin(), {"--chdir=" + work().string(), "HEDDLE_LOG=1",
                                       "HEDDLE_CACHE=1", "HEDDLE_CACHE_DIR=" + cache().string()});
    Outcome outcome = runProgram({BUILD_PROGRAM, options}, source, settings);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome;
  }

  int lastResult() const { return runAffine(Program(programFromBinary(lastBinary_)), 2)[1]; }

 private:
  TemporaryFolder folder_;
  std::string lastBinary_;
};

TEST_F(Cache, AHitStartsNoCompiler) {
  EXPECT_TRUE(compiles(affineSource(3)));
  EXPECT_FALSE(compiles(affineSource(3)));
  EXPECT_EQ(lastResult(), 4);
  EXPECT_EQ(filesIn(cache()).size(), 1);
  EXPECT_EQ(fs::status(cache()).permissions(), fs::perms::owner_all);

  EXPECT_TRUE(compiles(affineSource(3), "-DOTHER"));
  EXPECT_TRUE(compiles(affineSource(3), "", {kOnLeastInstructionSet}));
  EXPECT_TRUE(compiles(affineSource(3), "", {"HEDDLE_CACHE=0"}));
}

TEST_F(Cache, NoticesChangedAndShadowingHeaders) {
  const std::string source = "#include \"v.h\"\nkernel void k(global int* out) { out[1] = V; }";
  const std::string options = "-I near -I far";
  writeFile(work() / "far/v.h", "#define V 1");
  EXPECT_TRUE(compiles(source, options));
  EXPECT_FALSE(compiles(source, options));

  writeFile(work() / "far/v.h", "#define V 2");
  EXPECT_TRUE(compiles(source, options));
  EXPECT_EQ(lastResult(), 2);

  writeFile(work() / "near/v.h", "#define V 3");
  EXPECT_TRUE(compiles(source, options));
  EXPECT_EQ(lastResult(), 3);
}

TEST_F(Cache, ADamagedEntryIsRebuilt) {
  EXPECT_TRUE(compiles(affineSource(3)));
  const fs::path entry = filesIn(cache()).at(0);
  std::string altered = readFile(entry);
  altered[altered.size() / 2] ^= 1;

  for (const std::string& damaged : {altered, altered.substr(0, 5)}) {
    writeFile(entry, damaged);
    EXPECT_TRUE(compiles(affineSource(3)));
    EXPECT_EQ(lastResult(), 4);
  }
  EXPECT_FALSE(compiles(affineSource(3)));
}

TEST_F(Cache, IsNotUsedWhereOthersCanWriteOrNobodyCan) {
  EXPECT_TRUE(compiles(affineSource(3)));
  fs::permissions(cache(), fs::perms::all);
  EXPECT_TRUE(compiles(affineSource(3)));

  writeFile(work() / "file", "");
  EXPECT_TRUE(compiles(affineSource(3), "", {"HEDDLE_CACHE_DIR=file/cache"}));
  EXPECT_EQ(lastResult(), 4);
}

TEST_F(Cache, ABuildSucceedsThoughItsEntryCannotBeWritten) {
  EXPECT_TRUE(compiles(affineSource(3)));
  fs::path entry = filesIn(cache()).at(0);
  fs::remove(entry);
  // Nothing can be written under the name of the draft.
  fs::create_directory(entry.replace_extension(".part"));

  EXPECT_TRUE(compiles(affineSource(3)));
  EXPECT_EQ(lastResult(), 4);
}

TEST_F(Cache, DropsItsOldestEntriesAtTheCap) {
  EXPECT_TRUE(compiles(affineSource(3)));
  const fs::path old = cache() / (std::string(32, 'a') + ".entry");
  const fs::path foreign = cache() / "notes.txt";
  for (const fs::path& file : {old, foreign}) {
    writeFile(file, std::string(1 << 20, 'x'));
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }

  const std::string large = "constant char text[] = \"" + std::string(20'000, 'x') +
                            "\"; kernel void k(global int* v) { v[1] = text[v[0]]; }";
  EXPECT_TRUE(compiles(large, "", {"HEDDLE_CACHE_SIZE=1"}));
  EXPECT_FALSE(fs::exists(old));
  EXPECT_TRUE(fs::exists(foreign));
  EXPECT_FALSE(compiles(affineSource(3)));
}

TEST_F(Cache, ProcessesThatShareItCompileAProgramOnce) {
  std::vector<std::future<Outcome>> builds(16);
  for (auto& future : builds) {
    future = std::async(std::launch::async, [&] { return build(affineSource(3)); });
  }

  int compilers = 0;
  for (auto& future : builds) {
    const Outcome outcome = future.get();
    compilers += countOf(outcome.errors, "started the compiler");
    EXPECT_EQ(runAffine(Program(programFromBinary(outcome.output))), affineValues(3));
  }
  EXPECT_EQ(compilers, 1);
  EXPECT_EQ(filesIn(cache()).size(), 1);
}

TEST_F(Cache, ProcessesThatAreKilledSpoilItForNobody) {
  const std::vector settings{"HEDDLE_CACHE_DIR=" + cache().string()};
  std::vector<std::future<Outcome>> victims;
  std::vector<std::future<Outcome>> survivors;
  for (int index = 0; index < 8; ++index) {
    const std::vector<std::string> command{"timeout", "--signal=KILL",
                                           std::to_string(0.02 * (index + 1)), BUILD_PROGRAM};
    victims.push_back(
        std::async(std::launch::async, runProgram, command, affineSource(index % 4), settings));
    survivors.push_back(
        std::async(std::launch::async, [this, index] { return build(affineSource(index % 4)); }));
  }

  for (int index = 0; index < 8; ++index) {
    EXPECT_EQ(runAffine(Program(programFromBinary(survivors[index].get().output))),
              affineValues(index % 4));
  }
}

TEST_F(Cache, ALockThatIsHeldForEverIsTakenOver) {
  EXPECT_TRUE(compiles(affineSource(3)));
  const fs::path entry = filesIn(cache()).at(0);
  const fs::path lock = fs::path(entry).replace_extension(".lock");
  fs::remove(entry);
  const int held = open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  ASSERT_EQ(flock(held, LOCK_EX), 0);

  EXPECT_TRUE(compiles(affineSource(3)));
  EXPECT_EQ(filesIn(cache()), std::vector{entry});
  close(held);
}

TEST_F(Cache, AHalfWrittenDraftIsReplaced) {
  EXPECT_TRUE(compiles(affineSource(3)));
  const fs::path entry = filesIn(cache()).at(0);
  const fs::path draft = fs::path(entry).replace_extension(".part");
  fs::rename(entry, draft);
  fs::resize_file(draft, fs::file_size(draft) / 2);

  EXPECT_TRUE(compiles(affineSource(3)));
  EXPECT_FALSE(compiles(affineSource(3)));
  EXPECT_EQ(lastResult(), 4);
  EXPECT_EQ(filesIn(cache()), std::vector{entry});
}

}  // namespace
}  // namespace heddle::test
