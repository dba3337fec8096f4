// Work that must hold up neither the application's threads nor the device's.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace heddle::runtime {

// Each kind of work has a thread, started on first use, that runs its tasks in order.
enum class Background { Callbacks, Specialization };

void runLater(Background thread, std::function<void()> task);

// The time at which the oldest unfinished task was posted, or nothing if there is none.
std::optional<std::uint64_t> busySince(Background thread);

bool isBackgroundThread();

}  // namespace heddle::runtime
