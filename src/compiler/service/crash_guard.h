#pragma once

namespace heddle::compiler {

// While one lives, a crash, a fatal error in LLVM or a passed limit answers the request with a
// failed build. The process then executes itself afresh on the same socket, so the library sees
// nothing but that failure.
class CrashGuard {
 public:
  // Once, on the thread that builds.
  static void install();

  CrashGuard();
  ~CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
};

}  // namespace heddle::compiler
