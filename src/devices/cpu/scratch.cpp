#include "devices/cpu/scratch.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <new>

#include "runtime/allocation.h"

namespace heddle::cpu {
namespace {

using runtime::Allocation;
using Levels = std::array<Allocation, kScratchLevels>;

constexpr std::size_t kSmallestSize = 64 << 10;
constexpr std::size_t kLargestKeptSize = 64 << 20;

// Not a thread_local, which the main thread would destroy before its exit handlers have run.
pthread_key_t createKey() {
  pthread_key_t key{};
  const auto destroy = [](void* scratch) { delete static_cast<Levels*>(scratch); };
  if (pthread_key_create(&key, destroy) != 0) throw std::bad_alloc();
  return key;
}

Levels& ownLevels() {
  static const pthread_key_t key = createKey();
  if (void* existing = pthread_getspecific(key)) return *static_cast<Levels*>(existing);

  auto created = std::make_unique<Levels>();
  if (pthread_setspecific(key, created.get()) != 0) throw std::bad_alloc();
  return *created.release();
}

}  // namespace

std::byte* threadScratch(std::size_t size, unsigned level) {
  Allocation& scratch = ownLevels()[level];
  const bool isWasteful = scratch.size() > kLargestKeptSize && size < kLargestKeptSize;
  if (size > scratch.size() || scratch.data() == nullptr || isWasteful) {
    scratch = Allocation();
    scratch = Allocation(std::max(size, kSmallestSize));
  }
  return scratch.data();
}

}  // namespace heddle::cpu
