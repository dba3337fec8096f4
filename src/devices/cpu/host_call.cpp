#include "devices/cpu/host_call.h"

#include <thread>

#include "devices/cpu/child_launches.h"
#include "devices/cpu/processor.h"
#include "devices/cpu/tuning.h"
#include "os/threads.h"
#include "protocol/cpu/launch_abi.h"
#include "runtime/error.h"
#include "runtime/printf.h"

namespace heddle::cpu {
namespace {

constexpr std::uint64_t kFailure = ~std::uint64_t{0};

template <typename T>
const T* at(std::uint64_t address) {
  return reinterpret_cast<const T*>(address);
}

// The thread that a kernel waits for may need this core. A sleep gives way to it, where sched_yield
// would give a whole time slice to any other process.
void backOff(bool isFirstCall) {
  static thread_local std::uint64_t spinningSince = 0;

  if (!isFirstCall) {
    if (os::now() - spinningSince < tuning::kKernelSpinNanoseconds) return;
    std::this_thread::sleep_for(std::chrono::microseconds(1));
  }
  spinningSince = os::now();
}

std::uint64_t serve(const Caller& caller, HeddleService service, std::uint64_t a, std::uint64_t b,
                    std::uint64_t c, std::uint64_t d) {
  if (service == kHeddleRest) {
    backOff(a != 0);
    return 0;
  }
  if (service == kHeddlePrint) {
    const FloatingPointMode mode(false);
    const auto text =
        runtime::formatPrint(at<char>(a), {at<HeddlePrintArgument>(b), c}, at<std::uint64_t>(d));
    return text && runtime::print(*text) ? 0 : kFailure;
  }

  if (service == kHeddleFailAssertion) {
    if (caller.children == nullptr || caller.children->noteFailedAssertion())
      runtime::printAssertion(*at<HeddleAssertion>(a));
    return 0;
  }

  runtime::require(caller.children != nullptr, CL_INVALID_OPERATION,
                   "a program-scope constructor cannot enqueue kernels");
  ChildLaunches& children = *caller.children;
  switch (service) {
    case kHeddleEnqueue:
      return static_cast<std::int64_t>(children.enqueue(*at<HeddleEnqueue>(a), caller));
    case kHeddleDefaultQueue: return children.defaultQueue();
    case kHeddleBlockQuery:
      return children.query(a, static_cast<HeddleBlockQuery>(b), at<HeddleRange>(c));
    case kHeddleCreateUserEvent: return children.createUserEvent();
    default: return children.useEvent(service, a, b) ? 1 : 0;
  }
}

}  // namespace

std::uint64_t serveKernel(const protocol::Launch* launch, std::uint32_t service, std::uint64_t a,
                          std::uint64_t b, std::uint64_t c, std::uint64_t d) noexcept {
  const Caller& caller = static_cast<const HostedLaunch*>(launch)->caller;
  try {
    return serve(caller, static_cast<HeddleService>(service), a, b, c, d);
  } catch (const std::exception& error) {
    runtime::log(error.what());
    if (service == kHeddleEnqueue) return static_cast<std::int64_t>(EnqueueResult::OutOfResources);
    return service == kHeddlePrint || service == kHeddleCreateUserEvent ? kFailure : 0;
  }
}

}  // namespace heddle::cpu
