#include "runtime/compiler_spawn.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <memory>

#include "protocol/channel.h"
#include "runtime/error.h"
#include "runtime/installation.h"

// The C library's clone under its other name. Sanitizers take a call of `clone` for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace heddle::runtime {
namespace {

// The application's environment, without the libraries that were forced into the application.
std::vector<char*> compilerEnvironment() {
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

struct UnmapResult {
  void operator()(SpawnResult* result) const { munmap(result, sizeof *result); }
};

// Valgrind and qemu turn a vfork into a fork, whose child can answer only in shared memory.
std::unique_ptr<SpawnResult, UnmapResult> makeSharedResult() {
  void* memory =
      mmap(nullptr, sizeof(SpawnResult), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return std::unique_ptr<SpawnResult, UnmapResult>(new (memory) SpawnResult);
}

// A go-between starts the compiler and ends, which leaves the compiler an orphan.
class Spawn {
 public:
  Spawn(const Descriptor& socket, const Descriptor& errors) {
    posix_spawn_file_actions_init(&actions_);
    if (copy_) {
      posix_spawn_file_actions_adddup2(&actions_, copy_.number(), STDIN_FILENO);
    } else {
      posix_spawn_file_actions_addopen(&actions_, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    posix_spawn_file_actions_addopen(&actions_, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (errors) posix_spawn_file_actions_adddup2(&actions_, errors.number(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions_, socket.number(), protocol::kCompilerSocket);
    posix_spawn_file_actions_addclosefrom_np(&actions_, protocol::kCompilerSocket + 1);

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
    // go-between. qemu refuses such a process.
    if (runGoBetween(0) == EINVAL) runGoBetween(SIGCHLD);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);

    const int error = result_->error;
    const bool isExhausted =
        error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE;
    require(error == 0, isExhausted ? CL_OUT_OF_RESOURCES : CL_COMPILER_NOT_AVAILABLE,
            "cannot start {}: {}", compilerPath(), strerrordesc_np(error));
    return result_->process;
  }

 private:
  // Returns 0, or why the compiler has not started.
  int runGoBetween(int exitSignal) {
    const pid_t goBetween = __clone(goBetweenMain, stack_.data() + stack_.size(),
                                    CLONE_VM | CLONE_VFORK | exitSignal, this);
    if (goBetween < 0) {
      result_->error = errno;
    } else {
      waitpid(goBetween, nullptr, __WALL);
    }
    return result_->error;
  }

  static int goBetweenMain(void* argument) {
    Spawn& spawn = *static_cast<Spawn*>(argument);
    const std::array<char*, 2> arguments{spawn.path_.data(), nullptr};
    spawn.result_->error =
        posix_spawn(&spawn.result_->process, arguments[0], &spawn.actions_, &spawn.attributes_,
                    arguments.data(), spawn.environment_.data());

    // At an exit, or a plain kill, Valgrind would flush this copy of the application's streams and
    // report its memory as leaked.
    return sigqueue(getpid(), SIGKILL, {});
  }

  Descriptor copy_ = copyOfReplacedCompiler();
  std::string path_ = copy_ ? "/proc/self/fd/0" : compilerPath();
  std::vector<char*> environment_ = compilerEnvironment();
  std::vector<std::max_align_t> stack_ = std::vector<std::max_align_t>(4096);
  std::unique_ptr<SpawnResult, UnmapResult> result_ = makeSharedResult();
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace

pid_t spawnCompiler(const Descriptor& socket, const Descriptor& errors) {
  return Spawn(socket, errors).run();
}

}  // namespace heddle::runtime
