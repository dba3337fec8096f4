#include "compiler/service/crash_guard.h"

#include <llvm/Support/ErrorHandling.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <new>

#include "protocol/channel.h"
#include "protocol/limits.h"
#include "protocol/messages_generated.h"

namespace heddle::compiler {
namespace {

protocol::Bytes failure(const std::string& reason) {
  protocol::ReplyT reply;
  reply.status = protocol::Status::Failure;
  reply.log = "error: " + reason + "\n";
  return protocol::encode(reply);
}

// Returns Heddle's own limit, or a lower one that was inherited from the application.
rlim_t memoryLimit() {
  rlimit data{};
  rlimit addresses{};
  getrlimit(RLIMIT_DATA, &data);
  getrlimit(RLIMIT_AS, &addresses);
  return std::min<rlim_t>({data.rlim_cur, addresses.rlim_cur, protocol::kMaxCompilerMemory});
}

// These replies are encoded ahead of time, because the handlers that send them cannot allocate.
const protocol::Bytes kCrashed = failure("the compiler crashed; this is a bug in Heddle");
const protocol::Bytes kTooDeep =
    failure("the program nests too deeply for the compiler's stack of " +
            std::to_string(protocol::kMaxCompilerStack >> 20) + " MiB");
const protocol::Bytes kOutOfMemory = failure("the compiler ran out of memory; its limit is " +
                                             std::to_string(memoryLimit() >> 20) + " MiB");
const protocol::Bytes kOutOfTime =
    failure("the build took longer than the limit of " +
            std::to_string(protocol::kMaxBuildTime.count()) + " minutes");

std::atomic<bool> building = false;
std::uintptr_t stackTop = 0;

[[noreturn]] void answerAndRestart(const protocol::Bytes& reply) {
  alarm(0);
  if (building.exchange(false) && protocol::sendMessage(protocol::kCompilerSocket, reply)) {
    execl("/proc/self/exe", "heddle-compiler", nullptr);
  }
  std::_Exit(EXIT_FAILURE);
}

bool isStackOverflow(const siginfo_t& fault) {
  constexpr std::uintptr_t kMargin = 1 << 20;
  const std::uintptr_t depth = stackTop - reinterpret_cast<std::uintptr_t>(fault.si_addr);
  return depth > protocol::kMaxCompilerStack - kMargin &&
         depth < protocol::kMaxCompilerStack + kMargin;
}

void onSignal(int signal, siginfo_t* details, void* /*context*/) {
  if (signal == SIGALRM) answerAndRestart(kOutOfTime);
  answerAndRestart(signal == SIGSEGV && isStackOverflow(*details) ? kTooDeep : kCrashed);
}

void handleSignals() {
  static std::array<std::byte, 1 << 16> handlerStack;
  const stack_t stack{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  sigaltstack(&stack, nullptr);
  stackTop = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));

  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGALRM}) {
    sigaction(signal, &action, nullptr);
    sigaddset(&signals, signal);
  }
  // A restart from a handler leaves its signal blocked.
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

void limitMemory() {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = memoryLimit();
  setrlimit(RLIMIT_DATA, &limit);

  std::set_new_handler([] { answerAndRestart(kOutOfMemory); });
  llvm::install_bad_alloc_error_handler(
      [](void*, const char*, bool) { answerAndRestart(kOutOfMemory); });
}

}  // namespace

void CrashGuard::install() {
  handleSignals();
  limitMemory();
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    answerAndRestart(failure(std::string("internal compiler error: ") + reason));
  });
}

CrashGuard::CrashGuard() {
  building = true;
  alarm(std::chrono::seconds(protocol::kMaxBuildTime).count());
}

CrashGuard::~CrashGuard() {
  alarm(0);
  building = false;
}

}  // namespace heddle::compiler
