#include "compiler/service/server.h"

#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "compiler/service/build.h"
#include "compiler/service/crash_guard.h"
#include "protocol/channel.h"
#include "protocol/version.h"

namespace heddle::compiler {
namespace {

using protocol::kCompilerSocket;

// Exits as soon as the library closes the socket, since nobody would read a build's result.
[[noreturn]] void exitOnHangUp() {
  pollfd socket{.fd = kCompilerSocket, .events = POLLRDHUP};
  while (poll(&socket, 1, -1) < 0) {
  }
  std::_Exit(EXIT_SUCCESS);
}

protocol::ReplyT refusal(const std::string& reason) {
  protocol::ReplyT reply;
  reply.status = protocol::Status::Failure;
  reply.log = "error: " + reason + "\n";
  return reply;
}

protocol::ReplyT answer(const protocol::Bytes& message) {
  const CrashGuard guard;
  const auto request = protocol::decode<protocol::RequestT>(message);
  if (!request) return refusal("the compiler received a malformed request");
  if (request->build_id != protocol::buildId()) {
    return refusal("the library (" + request->build_id + ") and its compiler (" +
                   std::string(protocol::buildId()) + ") come from different builds of Heddle");
  }
  return build(*request, ValueNames::Discard);
}

}  // namespace

void serve() {
  // Those are the application's, and would keep its pipes and sockets open.
  closefrom(kCompilerSocket + 1);
  // Each request names its own directory. Leave the inherited one, so that it can be unmounted.
  if (chdir("/") != 0) std::_Exit(EXIT_FAILURE);
  CrashGuard::install();
  std::thread(exitOnHangUp).detach();

  while (const auto message = protocol::receiveMessage(kCompilerSocket)) {
    if (!protocol::sendMessage(kCompilerSocket, protocol::encode(answer(*message)))) break;
  }
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace heddle::compiler
