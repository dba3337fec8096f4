#include <llvm/Support/thread.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <cstdlib>

#include "compiler/service/developer_mode.h"
#include "compiler/service/server.h"
#include "protocol/channel.h"
#include "protocol/limits.h"

namespace {

bool startedByLibrary(int argc) {
  struct stat socket{};
  return argc == 1 && fstat(heddle::protocol::kCompilerSocket, &socket) == 0 &&
         S_ISSOCK(socket.st_mode);
}

}  // namespace

int main(int argc, char** argv) {
  // After CrashGuard executes /proc/self/exe, Linux would name this process "exe".
  prctl(PR_SET_NAME, "heddle-compiler");

  int status = EXIT_FAILURE;
  llvm::thread(std::optional<unsigned>(heddle::protocol::kMaxCompilerStack), [&] {
    if (startedByLibrary(argc)) heddle::compiler::serve();
    status = heddle::compiler::buildFromCommandLine(argc, argv);
  }).join();
  return status;
}
