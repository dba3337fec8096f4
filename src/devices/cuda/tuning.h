// The numbers of the GPU device's policies.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace heddle::cuda::tuning {

// A thread that waits for a command polls for this long, and then leaves that to the watcher.
inline constexpr std::uint64_t kSpinNanoseconds = 20'000'000;

// The watcher sleeps this long between polls. After that many idle ones it sleeps until it is
// woken.
inline constexpr std::chrono::microseconds kPollPeriod{50};
inline constexpr unsigned kIdlePolls = 100;

// While the application keeps issuing commands, the watcher waits up to this many periods.
inline constexpr unsigned kMaxPeriodsPerPoll = 20;

// In a stream that never runs dry, commands are seen to end at least this often.
inline constexpr unsigned kCommandsPerEvent = 256;

// A kernel gets a variant once it has been launched so often, and for so long, without one that
// fits.
inline constexpr unsigned kLaunchesForVariant = 3;
inline constexpr std::uint64_t kNanosecondsForVariant = 10'000'000;
inline constexpr std::size_t kMaxVariants = 4;

// A transfer gets a thread for each so many bytes, and moves in chunks that stay in a core's cache.
inline constexpr std::size_t kStagedBytesPerThread = 2 << 20;
inline constexpr std::size_t kMaxStagingThreads = 8;
inline constexpr std::size_t kStagedChunkSize = 1 << 20;

// The log is read after this many child launches.
inline constexpr std::size_t kChildBatchSize = 1024;

// Blocks that Heddle chooses are made smaller until each multiprocessor has this many.
inline constexpr std::size_t kBlocksPerMultiprocessor = 2;

// The application's local size is kept, though a kernel cannot see it, if it is at least this
// large.
inline constexpr std::size_t kSmallestKeptBlock = 64;

}  // namespace heddle::cuda::tuning
