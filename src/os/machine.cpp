#include "os/machine.h"

#include <sched.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "os/control_groups.h"
#include "os/file.h"
#include "os/openmp.h"

namespace heddle::os {
namespace {

// Room for the 8192 cores that Linux allows.
using CoreMask = std::array<cpu_set_t, 8>;

std::string readStartOf(const std::string& path) {
  return File::openToRead(path).readStart();
}

// Returns 0 for "max", for -1 and for a missing file.
std::uint64_t leadingNumber(const std::string& text) {
  return std::max(std::strtoll(text.c_str(), nullptr, 10), 0LL);
}

std::vector<std::string> controlGroups(std::string_view controller) {
  return controlGroupFolders(readStartOf("/proc/self/cgroup"), controller);
}

std::string coreFolder(int core) {
  return "/sys/devices/system/cpu/cpu" + std::to_string(core);
}

std::vector<int> coresOf(pid_t thread) {
  CoreMask mask{};
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return {};

  std::vector<int> cores;
  const std::size_t count = CPU_COUNT_S(sizeof mask, mask.data());
  for (int core = 0; cores.size() < count; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

}  // namespace

std::vector<int> allowedCores() {
  std::vector<int> own = coresOf(getpid());
  if (own.empty()) own = {0};
  if (std::ssize(own) >= sysconf(_SC_NPROCESSORS_ONLN)) return own;

  // Never destroyed, since exit handlers may still call OpenCL.
  static const auto& places = *new std::vector(openMpPlaces());
  const auto isOwn = [&](const auto& place) { return std::ranges::is_permutation(place, own); };
  if (std::ranges::none_of(places, isOwn)) return own;

  std::set<int> cores;
  for (const std::vector<int>& place : places) {
    cores.insert(place.begin(), place.end());
  }
  return {cores.begin(), cores.end()};
}

std::vector<int> coresOfThisThread() {
  return coresOf(0);
}

void confineThisThread(std::span<const int> cores) {
  CoreMask mask{};
  for (const int core : cores) {
    CPU_SET_S(core, sizeof mask, mask.data());
  }
  sched_setaffinity(0, sizeof mask, mask.data());
}

std::size_t coresWithinQuota(std::size_t cores) {
  for (const std::string& group : controlGroups("cpu")) {
    std::string limit = readStartOf(group + "/cpu.max");
    if (limit.empty()) {
      limit = readStartOf(group + "/cpu.cfs_quota_us") + ' ' +
              readStartOf(group + "/cpu.cfs_period_us");
    }

    const std::uint64_t quota = leadingNumber(limit);
    const std::uint64_t period = leadingNumber(limit.substr(limit.find(' ') + 1));
    if (quota != 0 && period != 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return cores;
}

std::uint64_t usableMemory() {
  std::uint64_t size = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const std::string& group : controlGroups("memory")) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      const std::uint64_t limit = leadingNumber(readStartOf(group + file));
      if (limit != 0) size = std::min(size, limit);
    }
  }
  return size;
}

std::array<std::uint64_t, 2> processorCapabilities() {
  return {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
}

std::uint64_t largestCacheSize() {
  std::uint64_t size =
      std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  if (size != 0) return size;

  // The C library knows the caches on some architectures only. These files count in KiB.
  for (const char* index : {"2", "3"}) {
    size = std::max(
        size, leadingNumber(readStartOf(coreFolder(0) + "/cache/index" + index + "/size")) << 10);
  }
  return std::max<std::uint64_t>(size, 32 << 10);
}

unsigned clockMegahertz() {
  const auto kilohertz = leadingNumber(readStartOf(coreFolder(0) + "/cpufreq/cpuinfo_max_freq"));
  if (kilohertz != 0) return kilohertz / 1000;

  // A virtual machine has no cpufreq folder, and tells its clock only here.
  const std::string facts = readStartOf("/proc/cpuinfo");
  const std::size_t colon = facts.find(':', facts.find("cpu MHz"));
  return colon != std::string::npos ? leadingNumber(facts.substr(colon + 1)) : 0;
}

std::string numaNodeOf(int core) {
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(coreFolder(core), missing)) {
    std::string name = entry.path().filename();
    if (name.starts_with("node")) return name;
  }
  return "node0";
}

std::optional<std::string> sharersOfCache(int core, std::uint64_t wantedLevel) {
  for (int index = 0;; ++index) {
    const std::string cache = coreFolder(core) + "/cache/index" + std::to_string(index) + '/';
    const std::uint64_t level = leadingNumber(readStartOf(cache + "level"));
    if (level == 0) return std::nullopt;
    if (level == wantedLevel) return readStartOf(cache + "shared_cpu_list");
  }
}

}  // namespace heddle::os
