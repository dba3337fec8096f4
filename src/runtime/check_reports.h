// Where checked mode's findings go: to stderr, and to HEDDLE_CHECK_FILE.
#pragma once

#include <string>

namespace heddle::runtime {

// Returns false, and prints nothing, if this process has reported something with the same key.
bool reportOnce(const std::string& key, const std::string& text);
void report(const std::string& text);

// Reports a call that breaks the specification, where the application may not notice. It does
// nothing outside checked mode. `kernel` is the one that the call concerns, if any.
void reportMistake(const std::string& text, const std::string& kernel = "");

// Whether the user has asked not to hear of faults there.
bool isKernelSuppressed(const std::string& kernel);
bool isFileSuppressed(const std::string& file);

}  // namespace heddle::runtime
