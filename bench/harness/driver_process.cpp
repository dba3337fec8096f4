#include "harness/driver_process.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

namespace heddle::bench {
namespace {

constexpr int kPatienceMilliseconds = 120'000;

// The first byte of a reply.
constexpr char kAnswered = '+';
constexpr char kThrew = '-';

void sendMessage(int socket, const std::string& message) {
  send(socket, message.data(), message.size(), MSG_NOSIGNAL);
}

// Empty once the other end is gone.
std::string receiveMessage(int socket) {
  std::array<char, 8192> buffer;
  const ssize_t size = TEMP_FAILURE_RETRY(recv(socket, buffer.data(), buffer.size(), 0));
  return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

[[noreturn]] void serve(int socket, const DriverProcess::Answer& answer) {
  for (std::string request; !(request = receiveMessage(socket)).empty();) {
    try {
      sendMessage(socket, kAnswered + answer(request));
    } catch (const std::exception& error) {
      sendMessage(socket, kThrew + std::string(error.what()));
    }
  }
  _exit(0);
}

}  // namespace

FreshCache::FreshCache() : folder_(std::filesystem::temp_directory_path() / "heddle-bench-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot make " + folder_);
}

FreshCache::~FreshCache() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void FreshCache::use() const {
  for (const char* variable :
       {"XDG_CACHE_HOME", "HEDDLE_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"}) {
    setenv(variable, folder_.c_str(), 1);
  }
}

DriverProcess::DriverProcess(const Driver& driver, const Answer& answer) {
  std::fflush(nullptr);
  std::array<int, 2> ends{};
  const bool connected = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0;
  child_ = connected ? fork() : -1;
  if (child_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");

  if (child_ == 0) {
    close(ends[0]);
    setenv("OCL_ICD_VENDORS", driver.vendorsFolder.c_str(), 1);
    // Khronos's loader would list these drivers first.
    unsetenv("OCL_ICD_FILENAMES");
    serve(ends[1], answer);
  }
  close(ends[1]);
  socket_ = ends[0];
}

DriverProcess::~DriverProcess() {
  // Later children hold copies of the socket, so closing it would not be noticed.
  shutdown(socket_, SHUT_RDWR);
  close(socket_);
  waitpid(child_, nullptr, 0);
}

std::string DriverProcess::ask(const std::string& request) const {
  sendMessage(socket_, request);

  pollfd readable{.fd = socket_, .events = POLLIN};
  if (poll(&readable, 1, kPatienceMilliseconds) == 0) {
    kill(child_, SIGKILL);
    throw std::runtime_error("hung");
  }

  const std::string reply = receiveMessage(socket_);
  if (reply.empty()) throw std::runtime_error("crashed");
  if (reply.front() == kThrew) throw std::runtime_error(reply.substr(1));
  return reply.substr(1);
}

}  // namespace heddle::bench
