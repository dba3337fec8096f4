#include "runtime/compiler_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <mutex>

#include "runtime/descriptor.h"
#include "runtime/error.h"
#include "runtime/installation.h"
#include "runtime/settings.h"
#include "runtime/threads.h"

// The C library's clone under its other name. Sanitizers take a call of `clone` for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace heddle::runtime {
namespace {

constexpr int kMaxCompilers = 8;

// The application's environment, without the libraries that were forced into the application.
std::vector<char*> compilerEnvironment() {
  std::vector<char*> variables;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

// Starts a compiler that inherits nothing but its socket, and that is not the application's child.
class Spawn {
 public:
  explicit Spawn(const Descriptor& socket) {
    posix_spawn_file_actions_init(&actions_);
    posix_spawn_file_actions_adddup2(&actions_, socket.number(), protocol::kCompilerSocket);
    const int lastSilenced = settings().log ? STDOUT_FILENO : STDERR_FILENO;
    for (int stream = 0; stream <= lastSilenced; ++stream) {
      posix_spawn_file_actions_addopen(&actions_, stream, "/dev/null", O_RDWR, 0);
    }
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

  // A go-between starts the compiler and exits. It has no exit signal, which hides it from the
  // application's wait() and from its SIGCHLD handler.
  pid_t run() {
    std::vector<std::max_align_t> stack(4096);
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);

    const pid_t goBetween =
        __clone(goBetweenMain, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, this);
    if (goBetween < 0) {
      error_ = errno;
    } else {
      waitpid(goBetween, nullptr, __WCLONE);
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);

    const bool isExhausted =
        error_ == EAGAIN || error_ == ENOMEM || error_ == EMFILE || error_ == ENFILE;
    require(error_ == 0, isExhausted ? CL_OUT_OF_RESOURCES : CL_COMPILER_NOT_AVAILABLE,
            "cannot start {}: {}", path_, strerrordesc_np(error_));
    return process_;
  }

 private:
  static int goBetweenMain(void* argument) {
    Spawn& spawn = *static_cast<Spawn*>(argument);
    const std::array<char*, 2> arguments{spawn.path_.data(), nullptr};
    spawn.error_ = posix_spawn(&spawn.process_, arguments[0], &spawn.actions_, &spawn.attributes_,
                               arguments.data(), spawn.environment_.data());
    return 0;
  }

  std::string path_ = companionPath("heddle-compiler");
  std::vector<char*> environment_ = compilerEnvironment();
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  pid_t process_ = 0;
  int error_ = ECHILD;
};

ino_t inodeOf(const Descriptor& socket) {
  struct stat status{};
  return fstat(socket.number(), &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// A compiler ends when its socket closes.
class Compiler {
 public:
  Compiler() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      fail(CL_OUT_OF_RESOURCES, "cannot make a socket for the compiler: {}", systemReason());
    }
    socket_ = Descriptor(ends[0]);
    const Descriptor otherEnd(ends[1]);

    // If the application has closed a standard stream, what it prints must not arrive here.
    if (socket_.number() <= STDERR_FILENO) {
      socket_ = Descriptor(fcntl(socket_.number(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    }
    inode_ = inodeOf(socket_);

    const timeval limit{.tv_sec = settings().buildTimeLimit.count()};
    setsockopt(socket_.number(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(socket_.number(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);

    process_ = Spawn(otherEnd).run();
    log(format("started the compiler as process {}", process_));
  }

  ~Compiler() {
    if (ownsSocket()) {
      // Closing is not enough while the child of a fork has a copy.
      shutdown(socket_.number(), SHUT_RDWR);
    } else {
      socket_.abandon();
    }
  }

  bool isAlive() const {
    pollfd state{.fd = socket_.number(), .events = POLLRDHUP};
    return ownsSocket() && poll(&state, 1, 0) == 0;
  }

  protocol::Bytes ask(std::span<const std::uint8_t> request) {
    const std::uint64_t deadline =
        now() + std::chrono::nanoseconds(settings().buildTimeLimit).count();
    if (protocol::sendMessage(socket_.number(), request) && answersBy(deadline)) {
      if (auto reply = protocol::receiveMessage(socket_.number())) return std::move(*reply);
    }

    require(isAlive(), CL_BUILD_PROGRAM_FAILURE,
            "the compiler ended without an answer: it crashed, ran out of memory or was killed");
    // It still holds its socket, so the process id is still its own.
    kill(process_, SIGKILL);
    fail(CL_BUILD_PROGRAM_FAILURE, "the compiler was stopped at its time limit of {} s",
         settings().buildTimeLimit.count());
  }

 private:
  // The application may have closed the descriptor, and opened something else under its number.
  bool ownsSocket() const { return inodeOf(socket_) == inode_; }

  // Each signal restarts the socket's own timeout, so that one alone might never expire.
  bool answersBy(std::uint64_t deadline) const {
    pollfd state{.fd = socket_.number(), .events = POLLIN};
    for (std::uint64_t time = now(); time < deadline; time = now()) {
      if (poll(&state, 1, static_cast<int>((deadline - time) / 1'000'000) + 1) > 0) return true;
    }
    return false;
  }

  Descriptor socket_;
  ino_t inode_ = 0;
  pid_t process_ = 0;
};

// One for each core, and one more so that a build need not wait for a variant.
int compilerLimit() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return kMaxCompilers;
  return std::min(CPU_COUNT(&cores) + 1, kMaxCompilers);
}

class CompilerPool {
 public:
  CompilerPool() { idle_.reserve(kMaxCompilers); }

  protocol::Bytes ask(std::span<const std::uint8_t> request) {
    std::unique_ptr<Compiler> compiler = takeTurn();
    try {
      if (!compiler || !compiler->isAlive()) compiler = std::make_unique<Compiler>();
      protocol::Bytes reply = compiler->ask(request);
      endTurn(std::move(compiler));
      return reply;
    } catch (...) {
      endTurn(nullptr);
      throw;
    }
  }

  void dismissIdle() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
  }

 private:
  // Null if the caller is to start a compiler.
  std::unique_ptr<Compiler> takeTurn() {
    std::unique_lock lock(mutex_);
    turnEnded_.wait(lock, [&] { return freeTurns_ > 0; });
    --freeTurns_;
    if (idle_.empty()) return nullptr;

    std::unique_ptr<Compiler> compiler = std::move(idle_.back());
    idle_.pop_back();
    return compiler;
  }

  void endTurn(std::unique_ptr<Compiler> compiler) {
    const std::scoped_lock lock(mutex_);
    if (compiler) idle_.push_back(std::move(compiler));
    ++freeTurns_;
    turnEnded_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable turnEnded_;
  std::vector<std::unique_ptr<Compiler>> idle_;
  int freeTurns_ = compilerLimit();
};

constinit PerProcess<CompilerPool> compilers;

}  // namespace

protocol::Bytes askCompiler(std::span<const std::uint8_t> request) {
  return compilers.get().ask(request);
}

void dismissCompilers() {
  compilers.get().dismissIdle();
}

}  // namespace heddle::runtime
