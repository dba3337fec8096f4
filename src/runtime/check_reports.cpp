#include "runtime/check_reports.h"

#include <fnmatch.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "runtime/error.h"
#include "runtime/executable.h"
#include "runtime/settings.h"
#include "runtime/tool_files.h"

namespace heddle::runtime {
namespace {

bool matchesAny(const std::vector<std::string>& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
}

}  // namespace

void report(const std::string& text) {
  printLine(text);
  appendToFile(settings().checkFile, text + '\n');
}

bool reportOnce(const std::string& key, const std::string& text) {
  // Never destroyed, since exit handlers may still call OpenCL.
  static std::mutex& mutex = *new std::mutex;
  static auto& keys = *new std::set<std::string>;

  const std::scoped_lock lock(mutex);
  if (!keys.insert(key).second) return false;
  report(text);
  return true;
}

void reportMistake(const std::string& text, const std::string& kernel) {
  if (!settings().check || settings().tolerance.calls) return;
  if (kernel.empty()) {
    reportOnce(text, "invalid call: " + text);
  } else if (!isKernelSuppressed(kernel)) {
    reportOnce(kernel + text, format("invalid call for kernel {}: {}", readableName(kernel), text));
  }
}

bool isKernelSuppressed(const std::string& kernel) {
  return matchesAny(settings().suppressedKernels, readableName(kernel));
}

bool isFileSuppressed(const std::string& file) {
  return matchesAny(settings().suppressedFiles, file) ||
         matchesAny(settings().suppressedFiles, file.substr(file.rfind('/') + 1));
}

}  // namespace heddle::runtime
