// One kernel of an executable: its general code, and the variants that are compiled for what its
// launches have in common. docs/scheduler.md gives the policy.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "devices/cpu/autotuner.h"
#include "devices/cpu/brief_launches.h"
#include "devices/cpu/history.h"
#include "devices/cpu/tuning.h"
#include "devices/cpu/variant.h"
#include "runtime/executable.h"
#include "runtime/stable_facts.h"

namespace heddle::cpu {

class CpuExecutable;

class CpuKernelCode final : public runtime::KernelCode {
 public:
  CpuKernelCode(CpuExecutable& executable, EntryPoint general);

  CpuExecutable& executable() const { return executable_; }

  // The code of a launch on a CPU device.
  static CpuKernelCode& of(const runtime::KernelLaunch& launch) {
    return static_cast<CpuKernelCode&>(launch.code());
  }

  // Loads the variants that earlier runs wanted, and compiles those that they did not get to.
  void restoreHistory(const runtime::Cache& cache, std::string key);

  void noteEnqueued(const runtime::KernelLaunch& launch) override;
  bool isBrief(const runtime::KernelLaunch& launch) const override;
  void prepare(const runtime::KernelLaunch& launch) override;

  // The code from the build, unless the launch needs wider addresses or has buffers that overlap
  // where that code assumes otherwise. Then it is code that assumes nothing, which is compiled on
  // first use.
  const EntryPoint& generalCode(const runtime::KernelLaunch& launch);
  const EntryPoint& codeForChild(bool needsWideAddressing);

  // The best code that is right for the launch.
  const EntryPoint& select(const runtime::KernelLaunch& launch) const;

  // Records the time of a launch, and asks for a variant once the kernel is hot.
  void record(const runtime::KernelLaunch& launch, float nanosecondsPerItem);

  // Returns null unless the launch's variant is still being tuned.
  Autotuner* activeAutotuner(const runtime::KernelLaunch& launch) const;
  // Gives it the time from the launch's start to its end, and acts on what it finds.
  void tune(Autotuner& autotuner, const EntryPoint& used, double nanoseconds, std::uint64_t items);

  void recordTime(float nanosecondsPerItem) {
    nanosecondsPerItem_.store(nanosecondsPerItem, std::memory_order_relaxed);
  }

  // The time of a work-item on one core, as last measured. It is infinite before the first launch.
  float nanosecondsPerItem() const { return nanosecondsPerItem_.load(std::memory_order_relaxed); }

 private:
  // The code for launches of which `facts` hold.
  struct Specialization {
    LaunchFacts facts;
    std::unique_ptr<Autotuner> autotuner;
    std::size_t indexInHistory = 0;
  };

  // Whether the code from the build is right.
  bool suits(bool needsWideAddressing, bool hasDisjointBuffers) const;
  bool suits(const runtime::KernelLaunch& launch) const;
  const EntryPoint& cautiousCode();
  Specialization* matching(const runtime::KernelLaunch& launch) const;
  std::unique_ptr<Specialization> specialize(const LaunchFacts& facts,
                                             const protocol::StandingT& standing,
                                             bool withCandidate, std::size_t indexInHistory) const;
  void add(std::unique_ptr<Specialization> specialization);
  void restore(std::size_t index);
  void rememberWish(std::size_t factsToBeat, bool isCompiled);
  void specializeNow(const runtime::KernelLaunch& launch);
  void specializeLater(std::size_t factsToBeat);

  CpuExecutable& executable_;
  EntryPoint general_;
  std::atomic<float> nanosecondsPerItem_;
  BriefLaunches briefLaunches_;

  // Launches read these without the lock. A variant stays for as long as its executable does.
  // Earlier runs may contribute as many as this one.
  std::array<std::unique_ptr<Specialization>, 2 * tuning::kMaxVariants> variants_;
  std::atomic<std::size_t> variantCount_ = 0;
  std::unique_ptr<Variant> cautiousVariant_;
  std::atomic<const EntryPoint*> cautious_ = nullptr;

  std::mutex mutex_;
  std::size_t attempts_ = 0;
  bool isCompiling_ = false;

  runtime::StableFacts stable_;
  History history_;
  // Where the history has the variant that `stable_` calls for, before that is compiled.
  std::optional<std::size_t> wish_;
  bool hasWished_ = false;
  bool hasRestoredVariants_ = false;
  // The encoded facts of the wish that an earlier run left unconfirmed.
  std::vector<std::uint8_t> earlierWish_;
};

}  // namespace heddle::cpu
