// Work that must hold up neither the application's threads nor the device's.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace heddle::runtime {

// Each has a thread, started on first use, that runs its tasks in order.
enum class Background { Callbacks, Specialization };

void runLater(Background thread, std::function<void()> task);

// When the oldest task that has not returned was posted. Nothing if there is none.
std::optional<std::uint64_t> busySince(Background thread);

bool isBackgroundThread();

}  // namespace heddle::runtime
