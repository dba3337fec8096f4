// The thread pool of one device. docs/scheduler.md explains the design.
//
// There is a worker slot for each compute unit, and a thread works only while it holds one, so that
// no more threads are busy than there are cores. Workers keep their slots. Slot 0 of a root device
// is shared: it is for whichever application thread is waiting, and while none is, a standby worker
// takes it.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "devices/cpu/gangs.h"
#include "devices/cpu/job.h"
#include "devices/cpu/tuning.h"
#include "runtime/queue.h"

namespace heddle::cpu {

class Pool : public std::enable_shared_from_this<Pool> {
 public:
  // `cores` has an entry for each worker slot. If `isConfined`, each slot's thread runs on that
  // core alone, and no application thread gets a slot.
  Pool(const std::vector<int>& cores, bool isConfined);

  // Starts the threads unless they are running. Throws only if no thread can be started.
  void start();

  // The threads end once they are idle.
  void stop();

  void submit(runtime::Command& command) noexcept;
  void assist(const runtime::Command& awaited);

  // Returns when all of [first, end) has run. Without a worker slot, or from inside another loop,
  // the caller runs it alone.
  void share(ParallelLoop& loop, std::uint64_t first, std::uint64_t end, std::uint64_t grain);

  // Shares iterations that may wait for each other. They start in ascending order, and as many run
  // at once as there are slots, however busy those are.
  void shareInOrder(ParallelLoop& loop, std::uint64_t count);

 private:
  static constexpr std::size_t kSlotsPerWord = 64;

  struct alignas(tuning::kCacheLinePair) WorkerSlot {
    Pool* pool = nullptr;
    std::size_t index = 0;
    Job job;
    // What the holder is running. Others may look only while they are helping with its job.
    const runtime::Command* command = nullptr;
    std::atomic<bool> isBusy = false;
    bool isInLoop = false;
    // A command that the holder has made ready and will run next, with warm caches.
    runtime::Command* next = nullptr;
    bool acceptsNext = false;
  };

  class SharedSlotClaim;

  void startThread(std::size_t slot);
  void serve(WorkerSlot& slot);
  void serveAsStandby();
  bool workInSharedSlot();
  void workUntilIdle(WorkerSlot& slot, const runtime::Command* awaited);
  bool workOnce(WorkerSlot& slot, const runtime::Command* awaited);
  bool helpWithJob(WorkerSlot& slot, const runtime::Command* awaited);
  static bool mayRun(const runtime::Command& command, const runtime::Command* awaited);
  runtime::Command* takeReady(const runtime::Command* awaited);
  void pushReady(runtime::Command& command);
  void shareFrom(WorkerSlot& slot, ParallelLoop& loop, std::uint64_t first, std::uint64_t end,
                 std::uint64_t grain);
  void setOpen(std::size_t slot, bool isOpen);
  bool hasWork() const;
  void wakeWorkers(std::uint64_t count);
  void alertStandby();

  static thread_local WorkerSlot* heldSlot;

  std::vector<int> cores_;
  bool isConfined_;
  std::vector<WorkerSlot> slots_;
  std::shared_ptr<Gangs> gangs_ = std::make_shared<Gangs>();
  std::atomic<bool> isStarted_ = false;
  std::atomic<bool> isStopped_ = false;
  std::mutex startMutex_;

  // Idle threads poll these, so nothing else shares their cache lines.
  alignas(tuning::kCacheLinePair) std::atomic<runtime::Command*> firstReady_ = nullptr;
  std::array<std::atomic<std::uint64_t>, runtime::kMaxThreads / kSlotsPerWord> openJobs_{};

  alignas(tuning::kCacheLinePair) std::mutex readyMutex_;
  runtime::Command* lastReady_ = nullptr;

  alignas(tuning::kCacheLinePair) std::atomic<std::int32_t> sleepers_ = 0;
  std::atomic<std::int32_t> wakeUps_ = 0;

  enum StandbyState : std::int32_t { Asleep, Watching, Alerted };
  alignas(tuning::kCacheLinePair) std::atomic<std::int32_t> standby_ = Asleep;
  std::atomic<bool> isSharedSlotTaken_ = false;
};

}  // namespace heddle::cpu
