// The rules by which a variant and its candidate are judged, with made-up times.
#include "devices/cpu/autotuner.h"

#include <gtest/gtest.h>

#include <string>

namespace heddle::cpu {
namespace {

constexpr double kMillisecond = 1e6;
constexpr std::uint64_t kItems = 1000;

std::unique_ptr<Variant> makeVariant(bool hasCandidate = true, double nanosecondsToObtain = 0) {
  auto variant = std::make_unique<Variant>();
  variant->description = std::make_unique<protocol::KernelT>();
  variant->description->has_candidate = hasCandidate;
  variant->nanosecondsToObtain = nanosecondsToObtain;
  return variant;
}

// How many launches of that length it takes until the candidate is wanted. 0 if a thousand do not.
int launchesToWarmUp(Autotuner& autotuner, double nanoseconds) {
  for (int launches = 1; launches <= 1000; ++launches) {
    if (autotuner.record(autotuner.current(), nanoseconds, kItems)) return launches;
  }
  return 0;
}

TEST(WarmUp, TakesSixLaunchesAndTenMilliseconds) {
  Autotuner ofLongLaunches(makeVariant(), 1);
  EXPECT_EQ(launchesToWarmUp(ofLongLaunches, 100 * kMillisecond), 6);

  Autotuner ofShortLaunches(makeVariant(), 1);
  EXPECT_EQ(launchesToWarmUp(ofShortLaunches, kMillisecond / 4), 40);
}

TEST(WarmUp, TakesTheCoresTenTimesAsLongAsCompilingDid) {
  for (const auto& [cores, launches] : {std::pair{1, 200}, {4, 50}, {200, 10}}) {
    Autotuner autotuner(makeVariant(true, 19.99 * kMillisecond), cores);
    EXPECT_EQ(launchesToWarmUp(autotuner, kMillisecond), launches) << cores << " cores";
  }
}

TEST(WarmUp, AsksForTheCandidateOnce) {
  Autotuner autotuner(makeVariant(), 1);
  ASSERT_NE(launchesToWarmUp(autotuner, kMillisecond), 0);
  EXPECT_EQ(launchesToWarmUp(autotuner, kMillisecond), 0);
  EXPECT_TRUE(autotuner.isTuning());
}

TEST(WarmUp, NeverEndsForAVariantWithoutACandidate) {
  Autotuner autotuner(makeVariant(false), 1);
  EXPECT_FALSE(autotuner.isTuning());
  EXPECT_EQ(launchesToWarmUp(autotuner, kMillisecond), 0);
}

// An autotuner whose candidate has just arrived. The incumbent takes a millisecond, unless a test
// says so.
class Rounds : public testing::Test {
 protected:
  Rounds() {
    launchesToWarmUp(autotuner_, kMillisecond);
    auto candidate = makeVariant();
    candidate_ = &candidate->entryPoint;
    autotuner_.addCandidate(std::move(candidate));
  }

  bool isCandidatesTurn() const { return &autotuner_.current() == candidate_; }

  void launch(double milliseconds, std::uint64_t items = kItems) {
    autotuner_.record(autotuner_.current(), milliseconds * kMillisecond, items);
  }

  void play(int rounds, double candidatesMilliseconds) {
    for (int turn = 0; turn < 2 * rounds; ++turn) {
      ASSERT_TRUE(autotuner_.isTuning()) << "in turn " << turn;
      launch(isCandidatesTurn() ? candidatesMilliseconds : 1);
    }
  }

  std::string winner() const {
    if (autotuner_.isTuning()) return "neither";
    return isCandidatesTurn() ? "candidate" : "incumbent";
  }

  Autotuner autotuner_{makeVariant(), 1};
  const EntryPoint* incumbent_ = &autotuner_.current();
  const EntryPoint* candidate_;
};

TEST_F(Rounds, GiveEachOneLaunch) {
  for (const double candidatesTime : {0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 0.5}) {
    const bool candidateBegins = isCandidatesTurn();
    launch(candidateBegins ? candidatesTime : 1);
    EXPECT_NE(isCandidatesTurn(), candidateBegins);
    launch(candidateBegins ? 1 : candidatesTime);
  }
}

TEST_F(Rounds, SixWinsKeepTheCandidateDespiteThreeLosses) {
  play(3, 1.5);
  play(6, 0.94);
  EXPECT_EQ(winner(), "candidate");
}

TEST_F(Rounds, FourLossesKeepTheIncumbentDespiteFiveWins) {
  play(5, 0.1);
  play(4, 1.5);
  EXPECT_EQ(winner(), "incumbent");
}

TEST_F(Rounds, AreLostByACandidateThatGainsLessThanFivePercent) {
  play(4, 0.96);
  EXPECT_EQ(winner(), "incumbent");
}

TEST_F(Rounds, CompareTheTimeOfAWorkItem) {
  for (int turn = 0; turn < 12; ++turn) {
    isCandidatesTurn() ? launch(5, 10 * kItems) : launch(1, kItems);
  }
  EXPECT_EQ(winner(), "candidate");
}

TEST_F(Rounds, DoNotFallInStepWithHeavyAndLightLaunches) {
  // The two are equally fast. If they simply alternated, the candidate would get all light
  // launches.
  for (int turn = 0; turn < 18; ++turn) {
    launch(turn % 2 == 0 ? 10 : 1);
  }
  EXPECT_EQ(winner(), "incumbent");
}

TEST_F(Rounds, IgnoreALaunchOfTheCodeWhoseTurnItIsNot) {
  for (int stray = 0; stray < 21; ++stray) {
    autotuner_.record(*candidate_, 1, kItems);
    ASSERT_FALSE(isCandidatesTurn());
  }
  play(4, 1.5);
  EXPECT_EQ(winner(), "incumbent");
}

TEST_F(Rounds, EndForGood) {
  EXPECT_TRUE(autotuner_.isOnTrial(*candidate_));
  EXPECT_FALSE(autotuner_.isOnTrial(*incumbent_));
  play(6, 0.5);
  EXPECT_FALSE(autotuner_.isOnTrial(*candidate_));

  for (int turn = 0; turn < 20; ++turn) {
    autotuner_.watchCandidate(100 * kMillisecond, kItems);
    launch(100);
    ASSERT_EQ(winner(), "candidate");
  }
}

TEST_F(Rounds, ACandidateHandsOverItsLaunchAtTwiceTheIncumbentsTime) {
  launch(1);
  autotuner_.watchCandidate(1.99 * kMillisecond, kItems);
  autotuner_.watchCandidate(3 * kMillisecond, 2 * kItems);
  EXPECT_TRUE(isCandidatesTurn());

  autotuner_.watchCandidate(2 * kMillisecond, kItems);
  EXPECT_FALSE(isCandidatesTurn());
}

TEST_F(Rounds, HandingOverLosesTwo) {
  launch(1);
  // Each thread of the launch reports, but it counts once.
  autotuner_.watchCandidate(2 * kMillisecond, kItems);
  autotuner_.watchCandidate(3 * kMillisecond, kItems);
  play(2, 1.5);
  EXPECT_EQ(winner(), "incumbent");
}

}  // namespace
}  // namespace heddle::cpu
