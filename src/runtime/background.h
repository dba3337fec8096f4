// Work that must hold up neither the application's threads nor the device's.
#pragma once

#include <functional>

namespace heddle::runtime {

// Each has a thread, started on first use, that runs its tasks in order.
enum class Background { Callbacks, Specialization };

void runLater(Background thread, std::function<void()> task);

bool isBackgroundThread();

}  // namespace heddle::runtime
