#include "os/socket.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace heddle::os {
namespace {

template <typename Byte, typename Transfer>
bool transferAll(std::span<Byte> bytes, Transfer transfer) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(bytes);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace

std::optional<std::pair<Socket, Socket>> Socket::connectedPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return std::nullopt;
  return std::pair{Socket(ends[0]), Socket(ends[1])};
}

void Socket::setTimeLimit(std::chrono::seconds limit) const {
  const timeval time{.tv_sec = limit.count()};
  setsockopt(number(), SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
  setsockopt(number(), SOL_SOCKET, SO_SNDTIMEO, &time, sizeof time);
}

bool Socket::isConnected() const {
  pollfd state{.fd = number(), .events = POLLRDHUP};
  return state.fd >= 0 && poll(&state, 1, 0) == 0;
}

bool Socket::waitUntilReadable(std::chrono::milliseconds limit) const {
  pollfd state{.fd = number(), .events = POLLIN};
  return poll(&state, 1, static_cast<int>(limit.count())) > 0;
}

void Socket::disconnect() const {
  if (const int socket = number(); socket >= 0) shutdown(socket, SHUT_RDWR);
}

bool sendAll(const SocketNumber& socket, std::span<const std::byte> bytes) {
  return transferAll(
      bytes, [&](auto rest) { return send(socket(), rest.data(), rest.size(), MSG_NOSIGNAL); });
}

bool receiveAll(const SocketNumber& socket, std::span<std::byte> bytes) {
  return transferAll(bytes, [&](auto rest) { return recv(socket(), rest.data(), rest.size(), 0); });
}

}  // namespace heddle::os
