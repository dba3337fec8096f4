#pragma once

namespace heddle::compiler {

// While a guard exists, a crash, a fatal error in LLVM or an exceeded limit answers the request
// with a failed build. The process then re-executes itself on the same socket, so the library sees
// nothing but that failure.
class CrashGuard {
 public:
  // Call this once, on the thread that builds.
  static void install();

  CrashGuard();
  ~CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
};

}  // namespace heddle::compiler
