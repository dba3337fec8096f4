#include "runtime/compiler_process.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "os/error.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/socket.h"
#include "os/threads.h"
#include "runtime/error.h"
#include "runtime/installation.h"
#include "runtime/settings.h"

namespace heddle::runtime {
namespace {

constexpr int kMaxCompilers = 8;

os::ProcessId spawnCompiler(const os::Socket& socket, const os::File& errors) {
  try {
    return os::spawnOrphan({.path = compilerPath(),
                            .image = copyOfReplacedCompiler(),
                            .errors = errors,
                            .socket = socket,
                            .socketNumber = protocol::kCompilerSocket});
  } catch (const os::Error& error) {
    throw Error(error.isExhaustion() ? CL_OUT_OF_RESOURCES : CL_COMPILER_NOT_AVAILABLE,
                error.what());
  }
}

// A compiler ends when its socket closes.
class Compiler {
 public:
  Compiler() {
    auto ends = os::Socket::connectedPair();
    if (!ends)
      fail(CL_OUT_OF_RESOURCES, "cannot make a socket for the compiler: {}", os::systemReason());
    socket_ = std::move(ends->first);
    const os::Socket& otherEnd = ends->second;
    if (!settings().log) errors_ = os::File::createInMemory("heddle-errors");
    if (!socket_ || !otherEnd || (!settings().log && !errors_)) {
      fail(CL_OUT_OF_RESOURCES, "cannot open a file for the compiler: {}", os::systemReason());
    }

    socket_.setTimeLimit(settings().buildTimeLimit);
    process_ = spawnCompiler(otherEnd, errors_);
    log(format("started the compiler as process {}", process_));
  }

  ~Compiler() { socket_.disconnect(); }

  bool isAlive() const { return socket_.isConnected(); }

  // Returns nothing if the application has closed the socket meanwhile, as it may while a variant
  // is built.
  std::optional<protocol::Bytes> ask(std::span<const std::uint8_t> request) {
    const std::uint64_t deadline =
        os::now() + std::chrono::nanoseconds(settings().buildTimeLimit).count();
    const auto socket = [this] { return socket_.number(); };
    if (protocol::sendMessage(socket, request) && answersBy(deadline)) {
      if (auto reply = protocol::receiveMessage(socket)) {
        errors_ = {};
        return reply;
      }
    }

    if (!hasSocket()) return std::nullopt;
    if (!isAlive())
      fail(CL_BUILD_PROGRAM_FAILURE, "the compiler ended without an answer: {}", reasonForExit());
    // It still holds its socket, so the process id is still its own.
    os::killProcess(process_);
    fail(CL_BUILD_PROGRAM_FAILURE, "the compiler was stopped at its time limit of {} s",
         settings().buildTimeLimit.count());
  }

 private:
  bool hasSocket() const { return socket_.number() >= 0; }

  // Each signal restarts the socket's own timeout, so that timeout might never expire. The waits
  // are short, because one goes on to watch another file if the application reuses the socket's
  // number.
  bool answersBy(std::uint64_t deadline) const {
    while (hasSocket() && os::now() < deadline) {
      if (socket_.waitUntilReadable(std::chrono::milliseconds(200))) return true;
    }
    return false;
  }

  std::string reasonForExit() const {
    const auto text = errors_.read();
    if (text && !text->empty()) return {text->begin(), text->end()};
    // The compiler reports a crash or a failed allocation itself, so silence means that it was
    // killed.
    return "it was killed, as by the system when memory is short";
  }

  os::Socket socket_;
  // The compiler's stderr, where one that cannot start says why. It is dropped after the first
  // answer.
  os::File errors_;
  os::ProcessId process_ = 0;
};

// Allows a compiler for each core, and one more so that a build need not wait for a variant.
int compilerLimit() {
  const int cores = static_cast<int>(os::coresOfThisThread().size());
  return cores != 0 ? std::min(cores + 1, kMaxCompilers) : kMaxCompilers;
}

class CompilerPool {
 public:
  CompilerPool() { idle_.reserve(kMaxCompilers); }

  protocol::Bytes ask(std::span<const std::uint8_t> request) {
    std::unique_ptr<Compiler> compiler = acquire();
    try {
      std::optional<protocol::Bytes> reply;
      while (!reply) {
        if (!compiler || !compiler->isAlive()) compiler = std::make_unique<Compiler>();
        reply = compiler->ask(request);
      }
      release(std::move(compiler));
      return std::move(*reply);
    } catch (...) {
      release(nullptr);
      throw;
    }
  }

  void stopIdle() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
  }

 private:
  // Waits until another compiler may run. Returns an idle one, or null if the caller must start
  // one.
  std::unique_ptr<Compiler> acquire() {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return available_ > 0; });
    --available_;
    if (idle_.empty()) return nullptr;

    std::unique_ptr<Compiler> compiler = std::move(idle_.back());
    idle_.pop_back();
    return compiler;
  }

  void release(std::unique_ptr<Compiler> compiler) {
    const std::scoped_lock lock(mutex_);
    if (compiler) idle_.push_back(std::move(compiler));
    ++available_;
    released_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable released_;
  std::vector<std::unique_ptr<Compiler>> idle_;
  int available_ = compilerLimit();
};

constinit os::PerProcess<CompilerPool> compilers;

}  // namespace

protocol::Bytes askCompiler(std::span<const std::uint8_t> request) {
  return compilers.get().ask(request);
}

void stopIdleCompilers() {
  compilers.get().stopIdle();
}

}  // namespace heddle::runtime
