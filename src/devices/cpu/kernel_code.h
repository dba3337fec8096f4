// One kernel of an executable: its general code, and the variants that are compiled for what its
// launches have in common. docs/scheduler.md gives the policy.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "devices/cpu/autotuner.h"
#include "devices/cpu/brief_launches.h"
#include "devices/cpu/tuning.h"
#include "runtime/executable.h"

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

  void noteEnqueued(const runtime::KernelLaunch& launch) override;
  bool isBrief(const runtime::KernelLaunch& launch) const override;
  void prepare(const runtime::KernelLaunch& launch) override;

  // The code that assumes nothing about a launch but the width of its addresses. The wide code is
  // compiled on first use.
  const EntryPoint& generalCode(bool needsWideAddressing);

  // The best code that is right for the launch.
  const EntryPoint& select(const runtime::KernelLaunch& launch) const;

  // Records the time of a launch, and asks for a variant once the kernel is hot.
  void record(const runtime::KernelLaunch& launch, const EntryPoint& used,
              float nanosecondsPerItem);

  // Returns null unless the launch's variant is still being tuned.
  Autotuner* activeAutotuner(const runtime::KernelLaunch& launch) const;
  void compileCandidateLater(Autotuner& autotuner);

  void recordTime(float nanosecondsPerItem) {
    nanosecondsPerItem_.store(nanosecondsPerItem, std::memory_order_relaxed);
  }

  // The time of a work-item on one core, as last measured. It is infinite before the first launch.
  float nanosecondsPerItem() const { return nanosecondsPerItem_.load(std::memory_order_relaxed); }

 private:
  bool isTooNarrow(bool needsWideAddressing) const;
  const EntryPoint& fallback(const runtime::KernelLaunch& launch) const;
  Autotuner* matchingVariant(const runtime::KernelLaunch& launch) const;
  void add(std::unique_ptr<Variant> variant);
  void countChanges(const runtime::KernelLaunch& launch);
  void keepStableFacts(const runtime::KernelLaunch& launch);
  void specializeNow(const runtime::KernelLaunch& launch);
  void specializeLater();

  CpuExecutable& executable_;
  EntryPoint general_;
  std::atomic<float> nanosecondsPerItem_;
  BriefLaunches briefLaunches_;

  // Launches read these without the lock. A variant stays for as long as its executable does.
  std::array<std::unique_ptr<Autotuner>, tuning::kMaxVariants> variants_;
  std::atomic<std::size_t> variantCount_ = 0;
  std::unique_ptr<Variant> wideVariant_;
  std::atomic<const EntryPoint*> wide_ = nullptr;
  std::atomic<bool> hasAskedCache_ = false;

  std::mutex mutex_;
  std::size_t attempts_ = 0;
  bool isCompiling_ = false;

  // These track the launches that no variant served, to find the facts that the next one should
  // assume.
  std::optional<LaunchFacts> previous_;
  std::vector<unsigned> argumentChanges_;
  unsigned localSizeChanges_ = 0;
  unsigned globalSizeChanges_ = 0;
  LaunchFacts stable_;
  double stableNanoseconds_ = 0;
};

}  // namespace heddle::cpu
