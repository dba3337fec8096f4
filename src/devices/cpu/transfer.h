// Copies and fills, shared among the threads when they are large.
#pragma once

#include "devices/cpu/pool.h"
#include "runtime/device.h"

namespace heddle::cpu {

void copyBox(Pool& pool, runtime::Pitched to, runtime::Pitched from, runtime::Size3 region);

// Each row must hold a whole number of patterns.
void fillBox(Pool& pool, runtime::Pitched to, runtime::Size3 region,
             std::span<const std::byte> pattern);

}  // namespace heddle::cpu
