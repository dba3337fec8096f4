// Counts in how many kernels each optimization fired.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

namespace heddle::differential {

using Names = std::set<std::string>;

// The optimizations that the driver's log names.
Names firedInLog(const std::string& log);

class Coverage {
 public:
  void addKernel(const Names& fired);
  void print() const;

  // Names those that fired in fewer than `least` kernels, and is false if there are any.
  bool require(int least) const;

 private:
  int countOf(std::string_view name) const;

  std::map<std::string, int, std::less<>> counts_;
};

}  // namespace heddle::differential
