#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "os/descriptor.h"

namespace heddle::os {

// One end of a local stream socket.
class Socket : public Descriptor {
 public:
  using Descriptor::Descriptor;

  static std::optional<std::pair<Socket, Socket>> connectedPair();

  // Limits each system call that sends or receives.
  void setTimeLimit(std::chrono::seconds limit) const;

  // Whether both ends are still open.
  bool isConnected() const;

  // Returns false if nothing has arrived in that time, or if a signal cut the wait short.
  bool waitUntilReadable(std::chrono::milliseconds limit) const;

  // Ends the connection even if the child of a fork has a copy of this end, as closing would not.
  void disconnect() const;
};

// Gives a socket's number before each system call, since its owner may lose it at any time.
using SocketNumber = std::function<int()>;

// Both return false if the other end is gone. Neither raises SIGPIPE.
bool sendAll(const SocketNumber& socket, std::span<const std::byte> bytes);
bool receiveAll(const SocketNumber& socket, std::span<std::byte> bytes);

}  // namespace heddle::os
