#pragma once

#include "devices/cuda/module.h"
#include "runtime/launch.h"

namespace heddle::cuda {

// Adds a launch to the GPU's stream. If the kernel calls the host, this returns only once it and
// all its children have ended.
void runLaunch(Gpu& gpu, const runtime::KernelLaunch& launch);

// Runs a program's constructors to their end.
void runInitializer(Gpu& gpu, const EntryPoint& code);

}  // namespace heddle::cuda
