// The rules by which a variant and its rival are judged, with made-up times.
#include "devices/cpu/autotuner.h"

#include <gtest/gtest.h>

#include <string>

namespace heddle::cpu {
namespace {

constexpr double kMillisecond = 1e6;
constexpr std::uint64_t kItems = 1000;

std::unique_ptr<Variant> makeVariant(bool hasRival = true, double nanosecondsToObtain = 0) {
  auto variant = std::make_unique<Variant>();
  variant->description = std::make_unique<protocol::KernelT>();
  variant->description->has_rival = hasRival;
  variant->nanosecondsToObtain = nanosecondsToObtain;
  return variant;
}

// How many launches of that length it takes until the rival is wanted. 0 if a thousand do not.
int launchesToWarmUp(Contest& contest, double nanoseconds) {
  for (int launches = 1; launches <= 1000; ++launches) {
    if (contest.record(contest.current(), nanoseconds, kItems)) return launches;
  }
  return 0;
}

TEST(WarmUp, TakesSixLaunchesAndTenMilliseconds) {
  Contest ofLongLaunches(makeVariant(), 1);
  EXPECT_EQ(launchesToWarmUp(ofLongLaunches, 100 * kMillisecond), 6);

  Contest ofShortLaunches(makeVariant(), 1);
  EXPECT_EQ(launchesToWarmUp(ofShortLaunches, kMillisecond / 4), 40);
}

TEST(WarmUp, TakesTheCoresTenTimesAsLongAsCompilingDid) {
  for (const auto& [cores, launches] : {std::pair{1, 200}, {4, 50}, {200, 10}}) {
    Contest contest(makeVariant(true, 19.99 * kMillisecond), cores);
    EXPECT_EQ(launchesToWarmUp(contest, kMillisecond), launches) << cores << " cores";
  }
}

TEST(WarmUp, AsksForTheRivalOnce) {
  Contest contest(makeVariant(), 1);
  ASSERT_NE(launchesToWarmUp(contest, kMillisecond), 0);
  EXPECT_EQ(launchesToWarmUp(contest, kMillisecond), 0);
  EXPECT_TRUE(contest.isOpen());
}

TEST(WarmUp, NeverEndsForAVariantWithoutARival) {
  Contest contest(makeVariant(false), 1);
  EXPECT_FALSE(contest.isOpen());
  EXPECT_EQ(launchesToWarmUp(contest, kMillisecond), 0);
}

// A contest whose rival has just arrived. The favourite takes a millisecond, unless a test says so.
class Rounds : public testing::Test {
 protected:
  Rounds() {
    launchesToWarmUp(contest_, kMillisecond);
    auto rival = makeVariant();
    rival_ = &rival->entryPoint;
    contest_.admit(std::move(rival));
  }

  bool isRivalsTurn() const { return &contest_.current() == rival_; }

  void launch(double milliseconds, std::uint64_t items = kItems) {
    contest_.record(contest_.current(), milliseconds * kMillisecond, items);
  }

  void play(int rounds, double rivalsMilliseconds) {
    for (int turn = 0; turn < 2 * rounds; ++turn) {
      ASSERT_TRUE(contest_.isOpen()) << "in turn " << turn;
      launch(isRivalsTurn() ? rivalsMilliseconds : 1);
    }
  }

  std::string winner() const {
    if (contest_.isOpen()) return "neither";
    return isRivalsTurn() ? "rival" : "favourite";
  }

  Contest contest_{makeVariant(), 1};
  const EntryPoint* favourite_ = &contest_.current();
  const EntryPoint* rival_;
};

TEST_F(Rounds, GiveEachOneLaunch) {
  for (const double rivalsTime : {0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 0.5}) {
    const bool rivalBegins = isRivalsTurn();
    launch(rivalBegins ? rivalsTime : 1);
    EXPECT_NE(isRivalsTurn(), rivalBegins);
    launch(rivalBegins ? 1 : rivalsTime);
  }
}

TEST_F(Rounds, SixWinsKeepTheRivalDespiteThreeLosses) {
  play(3, 1.5);
  play(6, 0.94);
  EXPECT_EQ(winner(), "rival");
}

TEST_F(Rounds, FourLossesKeepTheFavouriteDespiteFiveWins) {
  play(5, 0.1);
  play(4, 1.5);
  EXPECT_EQ(winner(), "favourite");
}

TEST_F(Rounds, AreLostByARivalThatGainsLessThanFivePercent) {
  play(4, 0.96);
  EXPECT_EQ(winner(), "favourite");
}

TEST_F(Rounds, CompareTheTimeOfAWorkItem) {
  for (int turn = 0; turn < 12; ++turn) {
    isRivalsTurn() ? launch(5, 10 * kItems) : launch(1, kItems);
  }
  EXPECT_EQ(winner(), "rival");
}

TEST_F(Rounds, DoNotFallInStepWithHeavyAndLightLaunches) {
  // The two are equally fast. If they simply alternated, the rival would get all light launches.
  for (int turn = 0; turn < 18; ++turn) {
    launch(turn % 2 == 0 ? 10 : 1);
  }
  EXPECT_EQ(winner(), "favourite");
}

TEST_F(Rounds, IgnoreALaunchOfTheCodeWhoseTurnItIsNot) {
  for (int stray = 0; stray < 21; ++stray) {
    contest_.record(*rival_, 1, kItems);
    ASSERT_FALSE(isRivalsTurn());
  }
  play(4, 1.5);
  EXPECT_EQ(winner(), "favourite");
}

TEST_F(Rounds, EndForGood) {
  EXPECT_TRUE(contest_.isOnTrial(*rival_));
  EXPECT_FALSE(contest_.isOnTrial(*favourite_));
  play(6, 0.5);
  EXPECT_FALSE(contest_.isOnTrial(*rival_));

  for (int turn = 0; turn < 20; ++turn) {
    contest_.watchRival(100 * kMillisecond, kItems);
    launch(100);
    ASSERT_EQ(winner(), "rival");
  }
}

TEST_F(Rounds, ARivalHandsOverItsLaunchAtTwiceTheFavouritesTime) {
  launch(1);
  contest_.watchRival(1.99 * kMillisecond, kItems);
  contest_.watchRival(3 * kMillisecond, 2 * kItems);
  EXPECT_TRUE(isRivalsTurn());

  contest_.watchRival(2 * kMillisecond, kItems);
  EXPECT_FALSE(isRivalsTurn());
}

TEST_F(Rounds, HandingOverLosesTwo) {
  launch(1);
  // Each thread of the launch reports, but it counts once.
  contest_.watchRival(2 * kMillisecond, kItems);
  contest_.watchRival(3 * kMillisecond, kItems);
  play(2, 1.5);
  EXPECT_EQ(winner(), "favourite");
}

}  // namespace
}  // namespace heddle::cpu
