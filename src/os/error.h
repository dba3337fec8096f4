// Most functions of this layer report a failure by their result, and leave its cause in errno.
// Those that have no result for that throw an Error.
#pragma once

#include <stdexcept>
#include <string>

namespace heddle::os {

// Its text is the action, a colon and the system's reason.
class Error : public std::runtime_error {
 public:
  Error(const std::string& action, int number);

  // Whether the system ran out of memory, processes or descriptors.
  bool isExhaustion() const;

 private:
  int number_;
};

// Describes errno, in English whatever the application's locale is.
const char* systemReason();

}  // namespace heddle::os
