// The times, sizes and counts that the CPU device's scheduler is tuned with. They decide only how
// fast a program runs. docs/scheduler.md describes the policies that use them.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace heddle::cpu::tuning {

// ---- The thread pool ----

// Processors fetch cache lines in pairs, so data that different threads write lies this far apart.
inline constexpr std::size_t kCacheLinePair = 128;

// An idle thread spins this long before it sleeps, so that the next command need not wake it.
inline constexpr std::uint64_t kSpinNanoseconds = 200'000;

// After this much spinning it yields its core, which a thread with work may be waiting for.
inline constexpr std::uint64_t kYieldAfterNanoseconds = 10'000;

// Reading the clock is slower than looking for work, so a spinning thread does it less often.
inline constexpr int kChecksPerClockReading = 16;

// The standby worker leaves the shared slot free this long, since most applications soon come to
// wait.
inline constexpr std::chrono::microseconds kStandbyDelay{50};

// While commands keep coming it looks for work this often, so that no enqueue has to wake it.
inline constexpr std::chrono::microseconds kStandbyPollPeriod{500};

// Each thread that starts on a job wakes this many more, so that none has to wake hundreds.
inline constexpr std::uint64_t kWakeUpsPerThread = 4;

// A thread takes its remaining range divided by this, so that chunks shrink and threads end
// together.
inline constexpr std::uint32_t kChunkDivisor = 8;

// A kernel that has spun this long sleeps briefly, since the thread that it waits for may need its
// core.
inline constexpr std::uint64_t kKernelSpinNanoseconds = 100'000;

// A thread's scratch memory starts at this size, so that it seldom has to grow.
inline constexpr std::size_t kSmallestScratch = 64 << 10;

// Larger scratch memory is freed once a kernel needs less, since every thread would hold on to it.
inline constexpr std::size_t kLargestKeptScratch = 64 << 20;

// ---- Commands that run inside the call which enqueues them ----

// A launch with less work than this, summed over cores, gains nothing from going to another thread.
inline constexpr std::uint32_t kBriefPicoseconds = 50'000'000;

// Work-items that all returned early last time may have work now, so a large launch is never brief.
inline constexpr std::uint64_t kTooManyItemsToBeBrief = 1 << 16;

// A kernel remembers this many brief launches, since a program may cycle through several sizes.
inline constexpr std::size_t kBriefLaunchesRemembered = 16;

// Copying or filling this many bytes takes no longer than handing the command to another thread.
inline constexpr std::size_t kBriefTransferSize = 128 << 10;

// ---- Sharing a launch among threads ----

// Sharing less work than this costs more than it saves.
inline constexpr double kWorthSharingNanoseconds = 3000;

// A launch of up to this many work-items that seems too short to share is not worth a sample.
inline constexpr std::size_t kTinyLaunchItems = 256;

// Of such launches that last took less than this, one in so many is timed. The number is prime, so
// that kernels which take turns are all timed.
inline constexpr double kAlwaysTimedNanoseconds = 500;
inline constexpr unsigned kLaunchesPerTiming = 17;

// A larger launch that seems too short to share first runs one thread's groups divided by this,
// which shows whether it is and wastes little if it is not.
inline constexpr std::uint64_t kSampleDivisor = 2;

// A chunk of groups should take at least this long, so that claiming it is a small part of its
// time.
inline constexpr double kShortestChunkNanoseconds = 1000;

// A thread's range has at least this many chunks, so that others can steal from it if the estimate
// was wrong.
inline constexpr std::uint64_t kFewestChunksPerThread = 4;

// ---- The local size of a launch that gives none ----

// Smaller groups than this spend too much of their time on starting.
inline constexpr std::size_t kSmallestSuggestedGroup = 64;

// Larger groups than this gain nothing more, and their memory crowds the caches.
inline constexpr std::size_t kLargestSuggestedGroup = 1024;

// With this many groups for each compute unit, the load can even out.
inline constexpr std::size_t kGroupsPerUnit = 4;

// ---- Tiles, the groups of a kernel that cannot tell how it is grouped ----

// This many rows run together, so that neighbouring work-items find what they share in the cache.
inline constexpr std::size_t kTileRows = 8;

// Tiles are this tall if a variant may take over midway, since it may unroll over more rows.
inline constexpr std::size_t kTallTileRows = 16;

// A row is cut at multiples of this many work-items, so that tiles tend not to share cache lines.
inline constexpr std::size_t kTileWidthMultiple = 64;

// Narrow tiles get more rows until they have this many work-items, which repay the start of a tile.
inline constexpr std::size_t kSmallestUsefulTile = 1024;

// Tiles of more work-items gain nothing, and are too coarse to balance.
inline constexpr std::size_t kLargestTile = 1 << 16;

// With this many tiles for each thread, stealing evens out the load.
inline constexpr std::size_t kWantedTilesPerThread = 16;

// With fewer than this cores would stay idle, so tiles then shrink to as little as one packet.
inline constexpr std::size_t kNeededTilesPerThread = 2;

// ---- Variants ----

// A kernel gets no more variants than this, since each costs a compilation and a test at every
// launch.
inline constexpr std::size_t kMaxVariants = 8;

// A variant takes about this long to compile, and this much more for each instruction of the
// general code.
inline constexpr double kCompileNanoseconds = 12e6;
inline constexpr double kCompileNanosecondsPerInstruction = 80e3;

// Compiling takes a core from the kernels, so a kernel first has to use this many times as much
// processor time. A variant of scalar code gains about a tenth, and one of vector code a third.
inline constexpr double kScalarPayback = 10;
inline constexpr double kVectorPayback = 3;

// Code often gets several times as fast once it knows its groups, its long loops or its images.
inline constexpr double kEarlyPayback = 1;

// It takes this many launches to see which sizes and arguments change. Until then a variant is as
// doubtful as one of scalar code.
inline constexpr unsigned kLaunchesToSeeChanges = 3;

// A kernel that has used this share of that cost repays it within a few runs, so the next run gets
// its variant with the build.
inline constexpr double kShareToRemember = 0.25;

// A launch with this much work on one core may outlast the compilation of its variant.
inline constexpr double kLongLaunchNanoseconds = 200e6;

// Such a launch looks for better code about this often, which costs little and delays the switch
// little.
inline constexpr std::uint64_t kSwitchIntervalNanoseconds = 2'000'000;

// ---- Autotuning ----

// A variant that has run this long is likely to repay a candidate's compilation.
inline constexpr double kWarmUpNanoseconds = 10e6;

// A variant that has had this many launches is likely to have enough more to repay a candidate's
// slow ones.
inline constexpr unsigned kWarmUpLaunches = 6;

// A run with this many launches has enough for a warm-up and some rounds.
inline constexpr unsigned kLaunchesWorthTuning = 10;

// A variant that takes this share of the general code's earlier time need not be compared with it.
inline constexpr double kClearGainRatio = 0.85;

// Compiling takes a core from the kernels and most candidates lose, so it gets only this share of
// the time.
inline constexpr double kShareForCompiling = 0.1;

// Launches differ in their work, so a challenger must win this many rounds.
inline constexpr unsigned kWinsNeeded = 6;

// It may lose this many on the way, since a faster challenger can be unlucky.
inline constexpr unsigned kLossesAllowed = 3;

// Machines are noisy, so a win takes less than this share of the best code's time.
inline constexpr double kWinningRatio = 0.95;

// A challenger that takes this many times the best code's time hands over its launch, which bounds
// the waste.
inline constexpr double kTimeoutRatio = 2;

// Such a timeout is stronger evidence than a lost round, so it counts as this many.
inline constexpr unsigned kLossesOfATimeout = 2;

// ---- Device-side enqueue ----

// Children run in batches of up to this many, which keep the pool busy. As many ready ones are a
// backlog.
inline constexpr std::size_t kChildBatchSize = 1024;

// A child of up to this many work-items is too short to share, so threads share such children
// instead.
inline constexpr std::uint64_t kSmallChildItems = 4096;

// ---- Copies and fills ----

// Threads share a transfer in chunks of at least this many bytes, since a smaller one is over
// before help comes.
inline constexpr std::size_t kTransferGrainSize = 128 << 10;

// A fill repeats a block of up to this many bytes, which stays in the level 1 cache.
inline constexpr std::size_t kFillBlockSize = 8 << 10;

}  // namespace heddle::cpu::tuning
