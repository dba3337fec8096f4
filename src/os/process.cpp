#include "os/process.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <new>
#include <string_view>
#include <vector>

#include "os/error.h"
#include "os/mapping.h"

// The C library's clone under its other name. Sanitizers take a call of `clone` for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace heddle::os {
namespace {

// The application's environment, without the libraries that were forced into the application.
std::vector<char*> environmentToPassOn() {
  std::vector<char*> variables;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

struct SpawnResult {
  pid_t process = 0;
  int error = ECHILD;
};

// Valgrind and qemu turn a vfork into a fork, whose child can answer only in shared memory.
Mapping memoryForSpawnResult() {
  Mapping memory(sizeof(SpawnResult), Mapping::Kind::Shared);
  if (!memory) throw std::bad_alloc();
  return memory;
}

// A double fork: an intermediate process starts the program and ends, which leaves it an orphan.
class Spawn {
 public:
  explicit Spawn(const Program& program) : program_(program) {
    posix_spawn_file_actions_init(&actions_);
    if (program.image) {
      posix_spawn_file_actions_adddup2(&actions_, program.image.number(), STDIN_FILENO);
    } else {
      posix_spawn_file_actions_addopen(&actions_, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    posix_spawn_file_actions_addopen(&actions_, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (program.errors)
      posix_spawn_file_actions_adddup2(&actions_, program.errors.number(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions_, program.socket.number(), program.socketNumber);

    sigset_t signals;
    posix_spawnattr_init(&attributes_);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }

  ~Spawn() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  pid_t run() {
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    // Without an exit signal, the application's wait() and its SIGCHLD handler do not see the
    // intermediate process. qemu refuses such a process.
    if (runIntermediate(0) == EINVAL) runIntermediate(SIGCHLD);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);

    if (result_->error != 0) throw Error("cannot start " + program_.path, result_->error);
    return result_->process;
  }

 private:
  // Returns 0, or why the program has not started.
  int runIntermediate(int exitSignal) {
    const pid_t intermediate = __clone(intermediateMain, stack_.data() + stack_.size(),
                                       CLONE_VM | CLONE_VFORK | exitSignal, this);
    if (intermediate < 0) {
      result_->error = errno;
    } else {
      waitpid(intermediate, nullptr, __WALL);
    }
    return result_->error;
  }

  static int intermediateMain(void* argument) {
    Spawn& spawn = *static_cast<Spawn*>(argument);
    const std::array<char*, 2> arguments{spawn.path_.data(), nullptr};
    spawn.result_->error =
        posix_spawn(&spawn.result_->process, arguments[0], &spawn.actions_, &spawn.attributes_,
                    arguments.data(), spawn.environment_.data());

    // At an exit, or a plain kill, Valgrind would flush this copy of the application's streams and
    // report its memory as leaked.
    return sigqueue(getpid(), SIGKILL, {});
  }

  const Program& program_;
  std::string path_ = program_.image ? "/proc/self/fd/0" : program_.path;
  std::vector<char*> environment_ = environmentToPassOn();
  std::vector<std::max_align_t> stack_ = std::vector<std::max_align_t>(4096);
  Mapping resultMemory_ = memoryForSpawnResult();
  SpawnResult* result_ = new (resultMemory_.data()) SpawnResult;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace

ProcessId spawnOrphan(const Program& program) {
  return Spawn(program).run();
}

void killProcess(ProcessId process) {
  kill(process, SIGKILL);
}

ProcessId processId() {
  return getpid();
}

}  // namespace heddle::os
