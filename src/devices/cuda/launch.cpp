#include "devices/cuda/launch.h"

#include "devices/cuda/executable.h"
#include "devices/cuda/grid.h"
#include "devices/cuda/service_log.h"

namespace heddle::cuda {

void runLaunch(Gpu& gpu, const runtime::KernelLaunch& launch) {
  GpuKernelCode& code = GpuKernelCode::of(launch);
  const EntryPoint& selected = code.select(launch);
  code.noteFired(selected.description->optimizations);

  const runtime::LaidOutArguments arguments(launch, *selected.description);
  if (!selected.description->calls_host) {
    launchGrids(gpu, selected, launch.range(), arguments.bytes(), arguments.localMemorySize(), {});
    // A profile holds the time that this call takes.
    if (runtime::isProfiling()) gpu.finish();
    return;
  }

  ServiceLog log(gpu, &launch);
  launchGrids(gpu, selected, launch.range(), arguments.bytes(), arguments.localMemorySize(),
              log.services());
  log.serve();
}

void runInitializer(Gpu& gpu, const EntryPoint& code) {
  ServiceLog log(gpu, nullptr);
  launchGrids(gpu, code, {}, {}, code.description->static_local_size, log.services());
  log.serve();
}

}  // namespace heddle::cuda
