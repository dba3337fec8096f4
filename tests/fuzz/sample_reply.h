#pragma once

#include "protocol/channel.h"
#include "protocol/messages_generated.h"

namespace heddle::fuzz {

// Has one of each table that a reply can hold.
inline protocol::Bytes sampleReply() {
  protocol::ReplyT reply;
  reply.log = "warning";
  reply.ir = {1, 2, 3};
  reply.probes.emplace_back(std::make_unique<protocol::FileProbeT>())->path = "header.h";

  reply.executable = std::make_unique<protocol::ExecutableT>();
  reply.executable->elf = {4, 5, 6};
  reply.executable->variables = {"total"};

  auto& kernel = *reply.executable->kernels.emplace_back(std::make_unique<protocol::KernelT>());
  kernel.name = kernel.symbol = "k";
  kernel.lanes = kernel.sub_group_size = 16;
  kernel.required_group_size = kernel.packet_shape = {16, 2, 1};
  kernel.arguments_size = 16;

  auto& argument = *kernel.arguments.emplace_back(std::make_unique<protocol::ArgumentT>());
  argument.kind = protocol::ArgumentKind::Local;
  argument.offset = argument.size = 8;
  return protocol::encode(reply);
}

}  // namespace heddle::fuzz
