#include "devices/cuda/exit_gate.h"

#include "os/fork.h"
#include "os/threads.h"
#include "runtime/background.h"
#include "runtime/error.h"

namespace heddle::cuda {
namespace {

struct Gate {
  std::mutex mutex;
  bool isClosed = false;
};

constinit os::PerProcess<Gate> gates;

struct Closer {
  ~Closer() {
    Gate& gate = gates.get();
    const std::scoped_lock lock(gate.mutex);
    gate.isClosed = true;
  }
};

}  // namespace

std::unique_lock<std::mutex> passExitGate() {
  if (!runtime::isBackgroundThread()) return {};
  Gate& gate = gates.get();
  std::unique_lock lock(gate.mutex);
  runtime::require(!gate.isClosed, CL_OUT_OF_RESOURCES, "the process is exiting");
  return lock;
}

void closeGateAtExit() {
  static const Closer amongExitHandlers;
  // The main thread's variables end before any exit handler, also one that is registered later.
  if (os::isMainThread()) {
    thread_local const Closer beforeExitHandlers;
  }
}

}  // namespace heddle::cuda
