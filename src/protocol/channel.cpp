#include "protocol/channel.h"

#include <sys/socket.h>

#include <cerrno>

namespace heddle::protocol {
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

bool sendAll(const SocketNumber& socket, std::span<const std::byte> bytes) {
  return transferAll(
      bytes, [&](auto rest) { return send(socket(), rest.data(), rest.size(), MSG_NOSIGNAL); });
}

bool receiveAll(const SocketNumber& socket, std::span<std::byte> bytes) {
  return transferAll(bytes, [&](auto rest) { return recv(socket(), rest.data(), rest.size(), 0); });
}

}  // namespace

bool sendMessage(const SocketNumber& socket, std::span<const std::uint8_t> message) {
  const std::uint64_t size = message.size();
  return sendAll(socket, std::as_bytes(std::span(&size, 1))) &&
         sendAll(socket, std::as_bytes(message));
}

std::optional<Bytes> receiveMessage(const SocketNumber& socket) {
  std::uint64_t size = 0;
  if (!receiveAll(socket, std::as_writable_bytes(std::span(&size, 1)))) return std::nullopt;
  if (size >= FLATBUFFERS_MAX_BUFFER_SIZE) return std::nullopt;

  Bytes message(size);
  if (!receiveAll(socket, std::as_writable_bytes(std::span(message)))) return std::nullopt;
  return message;
}

bool sendMessage(int socket, std::span<const std::uint8_t> message) {
  return sendMessage([socket] { return socket; }, message);
}

std::optional<Bytes> receiveMessage(int socket) {
  return receiveMessage([socket] { return socket; });
}

}  // namespace heddle::protocol
