#include "devices/cpu/machine.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "devices/cpu/control_groups.h"
#include "devices/cpu/openmp.h"
#include "runtime/allocation.h"
#include "runtime/descriptor.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::cpu {
namespace {

using runtime::format;

// Room for the 8192 cores that Linux allows.
using CoreMask = std::array<cpu_set_t, 8>;

// Empty if there is no such file.
std::string readStartOf(const std::string& path) {
  const runtime::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(file ? 4096 : 0, '\0');
  if (file) text.resize(std::max<ssize_t>(read(file.number(), text.data(), text.size()), 0));
  return text;
}

// 0 for "max", for -1 and for a missing file.
std::uint64_t leadingNumber(const std::string& text) {
  return std::max(std::strtoll(text.c_str(), nullptr, 10), 0LL);
}

std::vector<std::string> controlGroups(std::string_view controller) {
  return controlGroupFolders(readStartOf("/proc/self/cgroup"), controller);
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
    if (quota != 0 && period != 0)
      cores = std::min(cores, runtime::divideRoundingUp(quota, period));
  }
  return cores;
}

std::string coreFolder(int core) {
  return format("/sys/devices/system/cpu/cpu{}", core);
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
    const std::string cache = format("{}/cache/index{}/", coreFolder(core), index);
    const std::uint64_t level = leadingNumber(readStartOf(cache + "level"));
    if (level == 0) return std::nullopt;
    if (level == wantedLevel) return readStartOf(cache + "shared_cpu_list");
  }
}

struct Stack {
  std::uintptr_t lowest = 0;
  std::size_t size = 0;
};

Stack findStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};

  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(lowest), size};
}

std::vector<int> coresOfMainThread() {
  CoreMask mask{};
  if (sched_getaffinity(getpid(), sizeof mask, mask.data()) != 0) return {0};

  std::vector<int> cores;
  const std::size_t count = CPU_COUNT_S(sizeof mask, mask.data());
  for (int core = 0; cores.size() < count; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

}  // namespace

std::vector<int> allowedCores() {
  std::vector<int> own = coresOfMainThread();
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

std::vector<int> coresOfComputeUnits() {
  const std::vector<int> allowed = allowedCores();
  const auto threads = runtime::settings().threads;
  const std::size_t count =
      threads ? *threads
              : coresWithinQuota(std::min<std::size_t>(allowed.size(), runtime::kMaxThreads));

  std::vector<int> cores(count);
  for (std::size_t unit = 0; unit < count; ++unit) {
    cores[unit] = allowed[unit * allowed.size() / count];
  }
  return cores;
}

void confineThisThread(std::span<const int> cores) {
  CoreMask mask{};
  for (const int core : cores) {
    CPU_SET_S(core, sizeof mask, mask.data());
  }
  sched_setaffinity(0, sizeof mask, mask.data());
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

unsigned clockMegahertz() {
  const auto kilohertz = leadingNumber(readStartOf(coreFolder(0) + "/cpufreq/cpuinfo_max_freq"));
  if (kilohertz != 0) return kilohertz / 1000;

  // A virtual machine has only this.
  const std::string facts = readStartOf("/proc/cpuinfo");
  const std::size_t colon = facts.find(':', facts.find("cpu MHz"));
  return colon != std::string::npos ? leadingNumber(facts.substr(colon + 1)) : 0;
}

std::optional<std::string> domainOf(int core, cl_device_affinity_domain domain) {
  if (domain == CL_DEVICE_AFFINITY_DOMAIN_NUMA) return numaNodeOf(core);
  return sharersOfCache(core, 1 + std::countr_zero(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE / domain));
}

bool hasStack(std::size_t size) {
  static thread_local const Stack stack = findStack();

  // A fiber runs on a stack of its own, of which nothing is known.
  const auto left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack.lowest;
  return left >= size && left <= stack.size;
}

}  // namespace heddle::cpu
