#pragma once

#include <string>

#include "os/descriptor.h"

namespace heddle::os {

using ProcessId = int;

// What to start, and its descriptors. It must close any others that the application passes on.
struct Program {
  std::string path;
  // If this is open, it is run in place of the file at `path`.
  const Descriptor& image;
  // Its stderr. If this is not open, it shares the application's.
  const Descriptor& errors;
  // It finds this under the number `socketNumber`, which is above those of the standard streams.
  const Descriptor& socket;
  int socketNumber;
};

// Starts a process that is not the application's child, so that the application neither waits for
// it nor gets a signal when it ends. Throws Error.
ProcessId spawnOrphan(const Program& program);

void killProcess(ProcessId process);

ProcessId processId();

}  // namespace heddle::os
