#pragma once

#include "protocol/messages_generated.h"

namespace heddle::compiler {

// One whole build. A failure is a reply like any other.
protocol::ReplyT build(const protocol::RequestT& request);

}  // namespace heddle::compiler
