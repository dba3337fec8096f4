#include "os/error.h"

#include <cerrno>
#include <clocale>
#include <cstring>

namespace heddle::os {
namespace {

const char* describe(int number) {
  // For this locale, the C library allocates nothing.
  return strerror_l(number, newlocale(LC_ALL_MASK, "C", nullptr));
}

}  // namespace

Error::Error(const std::string& action, int number)
    : std::runtime_error(action + ": " + describe(number)), number_(number) {}

bool Error::isExhaustion() const {
  return number_ == EAGAIN || number_ == ENOMEM || number_ == EMFILE || number_ == ENFILE;
}

const char* systemReason() {
  return describe(errno);
}

}  // namespace heddle::os
