// The rules by which a variant and its challengers are judged, with made-up times.
#include "devices/cpu/autotuner.h"

#include <gtest/gtest.h>

#include <string>

#include "devices/cpu/tuning.h"

namespace heddle::cpu {
namespace {

constexpr double kMillisecond = 1e6;
constexpr std::uint64_t kItems = 1000;

using protocol::Contender;

std::unique_ptr<Variant> makeVariant(bool hasCandidate = true) {
  auto variant = std::make_unique<Variant>();
  variant->description = std::make_unique<protocol::KernelT>();
  variant->description->has_candidate = hasCandidate;
  return variant;
}

Autotuner withoutGeneralCode(unsigned cores = 1, bool hasCandidate = true) {
  return {makeVariant(hasCandidate), nullptr, nullptr, {}, cores};
}

// How many launches of that length it takes until the candidate is wanted. 0 if a thousand do not.
int launchesToWarmUp(Autotuner& autotuner, double nanoseconds) {
  for (int launches = 1; launches <= 1000; ++launches) {
    if (autotuner.record(autotuner.current(), nanoseconds, kItems) ==
        Autotuner::News::CandidateWanted)
      return launches;
  }
  return 0;
}

TEST(WarmUp, TakesSixLaunchesAndTenMilliseconds) {
  Autotuner ofLongLaunches = withoutGeneralCode(200);
  EXPECT_EQ(launchesToWarmUp(ofLongLaunches, 100 * kMillisecond), 6);

  Autotuner ofShortLaunches = withoutGeneralCode(200);
  EXPECT_EQ(launchesToWarmUp(ofShortLaunches, kMillisecond / 4), 40);
}

TEST(WarmUp, TakesTheCoresTenTimesAsLongAsCompilingWill) {
  for (const auto& [cores, launches] : {std::pair{1, 200}, {4, 50}}) {
    Autotuner autotuner = withoutGeneralCode(cores);
    EXPECT_EQ(launchesToWarmUp(autotuner, tuning::kCompileNanoseconds / 19.99), launches)
        << cores << " cores";
  }
}

TEST(WarmUp, AsksForTheCandidateOnce) {
  Autotuner autotuner = withoutGeneralCode();
  ASSERT_NE(launchesToWarmUp(autotuner, kMillisecond), 0);
  EXPECT_EQ(launchesToWarmUp(autotuner, kMillisecond), 0);
  EXPECT_TRUE(autotuner.isTuning());
}

TEST(WarmUp, NeverEndsForAVariantWithoutAChallenger) {
  Autotuner autotuner = withoutGeneralCode(1, false);
  EXPECT_FALSE(autotuner.isTuning());
  EXPECT_EQ(launchesToWarmUp(autotuner, kMillisecond), 0);
}

// Runs launches until tuning ends, in which the variant takes 10 ms. Returns how many of them the
// general code ran.
int launchesOf(const EntryPoint& general, double milliseconds, Autotuner& autotuner) {
  int count = 0;
  while (autotuner.isTuning()) {
    const bool isGeneral = &autotuner.current() == &general;
    count += isGeneral ? 1 : 0;
    autotuner.record(autotuner.current(), (isGeneral ? milliseconds : 10) * kMillisecond, kItems);
  }
  return count;
}

TEST(GeneralCode, ReplacesASlowerVariant) {
  const EntryPoint general;
  Autotuner autotuner(makeVariant(false), nullptr, &general, {}, 1);
  EXPECT_EQ(launchesOf(general, 8, autotuner), 6);
  EXPECT_EQ(&autotuner.current(), &general);

  const Autotuner nextRun(makeVariant(false), nullptr, &general, autotuner.standing(), 1);
  EXPECT_FALSE(nextRun.isTuning());
  EXPECT_EQ(&nextRun.current(), &general);
}

TEST(GeneralCode, GetsNoTurnIfItWasClearlySlower) {
  const EntryPoint general;
  protocol::StandingT standing;
  standing.general_nanoseconds = 20 * kMillisecond / kItems;
  Autotuner autotuner(makeVariant(false), nullptr, &general, standing, 1);
  EXPECT_EQ(launchesOf(general, 20, autotuner), 0);
  EXPECT_EQ(autotuner.standing().best, Contender::Incumbent);
}

TEST(GeneralCode, KeepsTheRoundsOfAnEarlierRun) {
  const EntryPoint general;
  protocol::StandingT standing;
  standing.losses = 3;
  Autotuner autotuner(makeVariant(false), nullptr, &general, standing, 1);
  EXPECT_EQ(launchesOf(general, 20, autotuner), 1);
  EXPECT_NE(&autotuner.current(), &general);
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

  Autotuner autotuner_ = withoutGeneralCode();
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
    autotuner_.watchChallenger(100 * kMillisecond, kItems);
    launch(100);
    ASSERT_EQ(winner(), "candidate");
  }
}

TEST_F(Rounds, ACandidateHandsOverItsLaunchAtTwiceTheIncumbentsTime) {
  launch(1);
  autotuner_.watchChallenger(1.99 * kMillisecond, kItems);
  autotuner_.watchChallenger(3 * kMillisecond, 2 * kItems);
  EXPECT_TRUE(isCandidatesTurn());

  autotuner_.watchChallenger(2 * kMillisecond, kItems);
  EXPECT_FALSE(isCandidatesTurn());
}

TEST_F(Rounds, HandingOverLosesTwo) {
  launch(1);
  // Each thread of the launch reports, but it counts once.
  autotuner_.watchChallenger(2 * kMillisecond, kItems);
  autotuner_.watchChallenger(3 * kMillisecond, kItems);
  play(2, 1.5);
  EXPECT_EQ(winner(), "incumbent");
}

}  // namespace
}  // namespace heddle::cpu
