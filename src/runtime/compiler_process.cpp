#include "runtime/compiler_process.h"

#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "runtime/compiler_spawn.h"
#include "runtime/descriptor.h"
#include "runtime/error.h"
#include "runtime/settings.h"
#include "runtime/threads.h"

namespace heddle::runtime {
namespace {

constexpr int kMaxCompilers = 8;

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
    if (!settings().log) errors_ = Descriptor(memfd_create("heddle-errors", MFD_CLOEXEC));
    if (!socket_ || !otherEnd || (!settings().log && !errors_)) {
      fail(CL_OUT_OF_RESOURCES, "cannot open a file for the compiler: {}", systemReason());
    }

    const timeval limit{.tv_sec = settings().buildTimeLimit.count()};
    setsockopt(socket_.number(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(socket_.number(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);

    process_ = spawnCompiler(otherEnd, errors_);
    log(format("started the compiler as process {}", process_));
  }

  // Closing is not enough while the child of a fork has a copy.
  ~Compiler() {
    if (hasSocket()) shutdown(socket_.number(), SHUT_RDWR);
  }

  bool isAlive() const {
    pollfd state{.fd = socket_.number(), .events = POLLRDHUP};
    return state.fd >= 0 && poll(&state, 1, 0) == 0;
  }

  // Nothing if the application has closed the socket meanwhile, as it may while a variant is built.
  std::optional<protocol::Bytes> ask(std::span<const std::uint8_t> request) {
    const std::uint64_t deadline =
        now() + std::chrono::nanoseconds(settings().buildTimeLimit).count();
    const auto socket = [this] { return socket_.number(); };
    if (protocol::sendMessage(socket, request) && answersBy(deadline)) {
      if (auto reply = protocol::receiveMessage(socket)) {
        errors_ = {};
        return reply;
      }
    }

    if (!hasSocket()) return std::nullopt;
    if (!isAlive())
      fail(CL_BUILD_PROGRAM_FAILURE, "the compiler ended without an answer: {}", lastWords());
    // It still holds its socket, so the process id is still its own.
    kill(process_, SIGKILL);
    fail(CL_BUILD_PROGRAM_FAILURE, "the compiler was stopped at its time limit of {} s",
         settings().buildTimeLimit.count());
  }

 private:
  bool hasSocket() const { return socket_.number() >= 0; }

  // Each signal restarts the socket's own timeout, so that one alone might never expire. And if the
  // application reuses the number, poll goes on to watch that file, so it gets little time at once.
  bool answersBy(std::uint64_t deadline) const {
    constexpr int kMilliseconds = 200;
    while (hasSocket() && now() < deadline) {
      pollfd state{.fd = socket_.number(), .events = POLLIN};
      if (poll(&state, 1, kMilliseconds) > 0) return true;
    }
    return false;
  }

  std::string lastWords() const {
    const auto text = errors_.readFile();
    if (text && !text->empty()) return {text->begin(), text->end()};
    // It answers for a crash and for a failed allocation itself.
    return "it was killed, as by the system when memory is short";
  }

  Descriptor socket_;
  // Until the first answer, its stderr, where a compiler that cannot start says why.
  Descriptor errors_;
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
      std::optional<protocol::Bytes> reply;
      while (!reply) {
        if (!compiler || !compiler->isAlive()) compiler = std::make_unique<Compiler>();
        reply = compiler->ask(request);
      }
      endTurn(std::move(compiler));
      return std::move(*reply);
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
