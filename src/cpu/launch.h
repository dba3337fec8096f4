#pragma once

#include "cpu/pool.h"
#include "runtime/launch.h"

namespace heddle::cpu {

// Returns when every group has run.
void runLaunch(runtime::KernelLaunch& launch, Pool& pool, unsigned threads);

}  // namespace heddle::cpu
