// Messages over the socket between the library and its compiler: a 64-bit length, then the bytes.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "os/socket.h"

namespace heddle::protocol {

// The file descriptor at which the compiler finds its end of the socket.
inline constexpr int kCompilerSocket = 3;

using Bytes = std::vector<std::uint8_t>;

// Returns false if the other end is gone. Never raises SIGPIPE.
bool sendMessage(const os::SocketNumber& socket, std::span<const std::uint8_t> message);
bool sendMessage(int socket, std::span<const std::uint8_t> message);

// Returns nothing if the other end is gone.
std::optional<Bytes> receiveMessage(const os::SocketNumber& socket);
std::optional<Bytes> receiveMessage(int socket);

template <typename Object>
Bytes encode(const Object& object) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(Object::TableType::Pack(builder, &object));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

// Returns nothing if the bytes are not a complete, valid Object.
template <typename Object>
std::optional<Object> decode(std::span<const std::uint8_t> bytes) {
  using Table = typename Object::TableType;
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!verifier.VerifyBuffer<Table>(nullptr)) return std::nullopt;

  Object object;
  flatbuffers::GetRoot<Table>(bytes.data())->UnPackTo(&object);
  return object;
}

}  // namespace heddle::protocol
