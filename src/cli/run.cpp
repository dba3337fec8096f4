#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/commands.h"
#include "cli/installation.h"

namespace heddle::cli {

// Debian's loader takes a library in the first variable. Khronos's finds no folder of drivers
// there, and takes the library from the second.
void selectHeddle() {
  const std::filesystem::path library = libraryPath();
  if (!exists(library)) throw std::runtime_error("the driver is missing: " + library.string());
  setenv("OCL_ICD_VENDORS", library.c_str(), 1);
  setenv("OCL_ICD_FILENAMES", library.c_str(), 1);
  // Without a list of its own, DPC++ hides every CPU device that is not Intel's.
  setenv("SYCL_DEVICE_ALLOWLIST", "", /*overwrite=*/0);
}

int run(char** arguments) {
  selectHeddle();
  execvp(arguments[0], arguments);

  // These are the statuses that a shell would give.
  const int status = errno == ENOENT ? 127 : 126;
  std::fprintf(stderr, "heddle: cannot run %s: %s\n", arguments[0], std::strerror(errno));
  return status;
}

}  // namespace heddle::cli
