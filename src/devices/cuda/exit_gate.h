// NVIDIA's libraries take themselves apart as the process exits, and a variant that is being loaded
// then corrupts the heap. So the exit waits for that load, and no other begins.
#pragma once

#include <mutex>

namespace heddle::cuda {

// A background thread holds the result while it calls the driver. Throws there once the exit has
// begun.
[[nodiscard]] std::unique_lock<std::mutex> passExitGate();

// Called after a load. What the driver has registered by then runs after the gate has closed.
void closeGateAtExit();

}  // namespace heddle::cuda
