#pragma once

#include <cfenv>

namespace heddle::runtime {

// Guards the library's own arithmetic on a thread of the application. While this lives, nothing
// traps and results round to nearest. Afterwards the thread has its own mode and flags again.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace heddle::runtime
