#include "protocol/channel.h"

namespace heddle::protocol {

bool sendMessage(const os::SocketNumber& socket, std::span<const std::uint8_t> message) {
  const std::uint64_t size = message.size();
  return os::sendAll(socket, std::as_bytes(std::span(&size, 1))) &&
         os::sendAll(socket, std::as_bytes(message));
}

std::optional<Bytes> receiveMessage(const os::SocketNumber& socket) {
  std::uint64_t size = 0;
  if (!os::receiveAll(socket, std::as_writable_bytes(std::span(&size, 1)))) return std::nullopt;
  if (size >= FLATBUFFERS_MAX_BUFFER_SIZE) return std::nullopt;

  Bytes message(size);
  if (!os::receiveAll(socket, std::as_writable_bytes(std::span(message)))) return std::nullopt;
  return message;
}

bool sendMessage(int socket, std::span<const std::uint8_t> message) {
  return sendMessage([socket] { return socket; }, message);
}

std::optional<Bytes> receiveMessage(int socket) {
  return receiveMessage([socket] { return socket; });
}

}  // namespace heddle::protocol
