// Each driver runs in a process of its own, so that it can neither disturb nor crash the others.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace heddle::bench {

struct Driver {
  std::string name;
  std::string vendorsFolder;
  // If this is not empty, it makes SPIR-V of each kernel. See spirv_producer.h.
  std::string spirvCommand;
};

// An empty folder for the drivers' caches, which goes with this object.
class FreshCache {
 public:
  FreshCache();
  ~FreshCache();

  FreshCache(const FreshCache&) = delete;
  FreshCache& operator=(const FreshCache&) = delete;

  // For a process that has not yet called OpenCL.
  void use() const;

 private:
  std::string folder_;
};

class DriverProcess {
 public:
  using Answer = std::function<std::string(const std::string& request)>;

  // Forks a child in which `driver` is the only one, and which answers requests until this object
  // ends. The calling process must never use OpenCL itself.
  DriverProcess(const Driver& driver, const Answer& answer);
  ~DriverProcess();

  DriverProcess(const DriverProcess&) = delete;
  DriverProcess& operator=(const DriverProcess&) = delete;

  // Throws std::runtime_error if the child throws, crashes or hangs.
  std::string ask(const std::string& request) const;

 private:
  pid_t child_;
  int socket_;
};

}  // namespace heddle::bench
