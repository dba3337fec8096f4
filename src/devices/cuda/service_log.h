// Does what the kernels of one command have asked for in their log: printf, failed assertions, and
// device-side enqueue. As on the CPU, children run after their parent, a batch at a time.
#pragma once

#include <list>

#include "devices/cuda/grid.h"
#include "runtime/device_events.h"
#include "runtime/launch.h"

namespace heddle::cuda {

class ServiceLog {
 public:
  // `root` is null for a program's constructors, which cannot enqueue.
  ServiceLog(Gpu& gpu, const runtime::KernelLaunch* root);

  Services services(std::uint64_t scope = 0) const;

  // Returns when the launch and all its children have ended, and throws if one failed.
  void serve();

 private:
  struct Child {
    // This is null for a marker.
    const EntryPoint* code = nullptr;
    runtime::Range range;
    std::vector<std::uint64_t> localSizes;
    std::vector<std::byte> literal;
    // The handle of its own event, or else of its nearest ancestor's, or 0.
    std::uint64_t scope = 0;
    bool ownsScope = false;
    bool hasFailed = false;
  };

  // The durations of an event, and where on the GPU they belong.
  struct Capture {
    runtime::DeviceEvent* event;
    std::byte* place;
    std::array<std::uint64_t, 2> durations{};
  };

  void clear(std::uint64_t eventCount);
  void drain();
  void act(HeddleRecord& record);
  void enqueue(const HeddleRecord& record);
  runtime::DeviceEvent* eventOf(std::uint64_t handle) const;
  void createEvent(std::uint64_t handle, runtime::DeviceEvent* enclosing);
  void runBatch(std::span<Child> batch);
  void launch(Child& child, const std::byte* literal);
  void noteDurations(std::uint64_t handle);
  void writeDurations();
  void writeCaptures();

  Gpu& gpu_;
  const runtime::KernelLaunch* root_;
  std::shared_ptr<std::byte> log_;
  runtime::DeviceEvents events_;
  // By the handles that kernels hold.
  std::vector<runtime::DeviceEvent*> known_;
  std::vector<Child> ready_;
  std::list<Capture> captures_;
  // A copy of the log's durations, of which those from `firstUnwritten_` on may be newer.
  std::vector<std::array<std::uint64_t, 2>> durations_;
  std::size_t firstUnwritten_ = 0;
  bool hasFailedAssertion_ = false;
  bool hasFailedChild_ = false;
};

}  // namespace heddle::cuda
