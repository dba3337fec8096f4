// HEDDLE_DISABLE as a setting. table_test.cpp tries each name.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

// Builds the affine kernel in another process.
Outcome buildWithout(const std::string& disabled, std::vector<std::string> settings = {}) {
  settings.push_back("HEDDLE_DISABLE=" + disabled);
  Outcome outcome = runProgram({BUILD_PROGRAM}, affineSource(3), settings);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return outcome;
}

std::set<std::string> firedIn(const Owned<cl_program>& program) {
  const Firings firings;
  EXPECT_EQ(runAffine(Program(program)), affineValues(3));
  return firings.names();
}

TEST(Disable, AnUnknownNameGetsOneLine) {
  EXPECT_EQ(buildWithout("vectorization,magic", {"HEDDLE_LOG=0"}).errors,
            "heddle: ignoring HEDDLE_DISABLE=\"vectorization,magic\": expected all, or names of "
            "optimizations with commas between\n");
}

TEST(Disable, AListWithAnUnknownNameIsIgnored) {
  if (ranAloneWith({.code = Code::General, .disabled = "vectorization,magic"})) return;
  EXPECT_TRUE(firedIn(programFromSource(affineSource(3))).contains("vectorization"));
}

TEST(Disable, TakesAList) {
  if (ranAloneWith({.code = Code::General, .disabled = "regrouping,vectorization"})) return;
  const std::set<std::string> fired = firedIn(programFromSource(affineSource(3)));
  EXPECT_FALSE(fired.contains("regrouping"));
  EXPECT_FALSE(fired.contains("vectorization"));
  EXPECT_TRUE(fired.contains("narrow-addressing"));
}

TEST(Disable, AllLeavesNothingToFire) {
  if (ranAloneWith({.stress = "large,switching", .disabled = "all"})) return;
  const Firings firings;
  for (const Example& example : allExamples()) {
    example.check();
  }
  EXPECT_EQ(firings.names(), std::set<std::string>());
  EXPECT_EQ(countOf(logSoFar(), "ignoring"), 0);
}

TEST(Disable, IsPartOfTheCachesKey) {
  const TemporaryFolder folder;
  const auto compiles = [&](const std::string& disabled) {
    const Outcome outcome = buildWithout(
        disabled,
        {"HEDDLE_LOG=1", "HEDDLE_CACHE=1", "HEDDLE_CACHE_DIR=" + (folder.path() / "c").string()});
    return countOf(outcome.errors, "started the compiler") != 0;
  };
  EXPECT_TRUE(compiles(""));
  EXPECT_TRUE(compiles("unrolling"));
  EXPECT_TRUE(compiles("unrolling,lockstep"));

  EXPECT_FALSE(compiles(""));
  EXPECT_FALSE(compiles("lockstep,unrolling"));
}

TEST(Disable, DecidesWhetherABinarysNativeCodeIsUsed) {
  if (ranAloneWith({.code = Code::General, .disabled = "vectorization"})) return;
  const auto firedInBinaryWithout = [](const std::string& disabled) {
    return firedIn(programFromBinary(buildWithout(disabled).output));
  };

  const std::set<std::string> own = firedInBinaryWithout("vectorization");
  EXPECT_EQ(countOf(logSoFar(), "started the compiler") + countOf(logSoFar(), "in the cache"), 0);
  EXPECT_FALSE(own.contains("vectorization"));
  EXPECT_TRUE(own.contains("narrow-addressing"));

  for (const char* other : {"", "all"}) {
    const std::set<std::string> fired = firedInBinaryWithout(other);
    EXPECT_FALSE(fired.contains("vectorization")) << other;
    EXPECT_TRUE(fired.contains("narrow-addressing")) << other;
  }
}

}  // namespace
}  // namespace heddle::test
