#include "os/error.h"

#include <cerrno>
#include <cstring>

namespace heddle::os {

Error::Error(const std::string& action, int number)
    : std::runtime_error(action + ": " + strerrordesc_np(number)), number_(number) {}

bool Error::isExhaustion() const {
  return number_ == EAGAIN || number_ == ENOMEM || number_ == EMFILE || number_ == ENFILE;
}

const char* systemReason() {
  return strerrordesc_np(errno);
}

}  // namespace heddle::os
