#include "runtime/object.h"

#include <array>
#include <mutex>

#include "os/fork.h"

namespace heddle::runtime {
namespace {

// Handles live in blocks that double in size, so that few comparisons recognize one.
class HandleTable {
 public:
  Handle* find(const void* address) const {
    const std::size_t count = blockCount_.load(std::memory_order_acquire);
    for (std::size_t block = 0; block < count; ++block) {
      const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) -
                                    reinterpret_cast<std::uintptr_t>(blocks_[block]);
      if (offset < sizeOf(block) * sizeof(Handle) && offset % sizeof(Handle) == 0) {
        return &blocks_[block][offset / sizeof(Handle)];
      }
    }
    return nullptr;
  }

  Handle& take() {
    const std::scoped_lock lock(mutex);
    if (freeCount_ <= kQuarantine) return takeUnused();

    --freeCount_;
    return *std::exchange(oldestFree_, oldestFree_->nextFree);
  }

  void giveBack(Handle& handle) {
    const std::scoped_lock lock(mutex);
    (freeCount_++ == 0 ? oldestFree_ : newestFree_->nextFree) = &handle;
    newestFree_ = &handle;
  }

  std::mutex mutex;

 private:
  // A handle is reused only after this many others have been released.
  static constexpr std::size_t kQuarantine = 4096;

  static std::size_t sizeOf(std::size_t block) { return std::size_t{256} << block; }

  Handle& takeUnused() {
    if (unusedCount_ == 0) {
      blocks_.at(blockCount_) = new Handle[sizeOf(blockCount_)];
      unusedCount_ = sizeOf(blockCount_++);
    }
    return blocks_[blockCount_ - 1][--unusedCount_];
  }

  std::array<Handle*, 24> blocks_{};
  std::atomic<std::size_t> blockCount_ = 0;
  std::size_t unusedCount_ = 0;
  Handle* oldestFree_ = nullptr;
  Handle* newestFree_ = nullptr;
  std::size_t freeCount_ = 0;
};

constinit HandleTable handles;

[[gnu::constructor]] void keepHandlesWholeOverFork() {
  os::holdAcrossForks<handles.mutex>();
}

}  // namespace

Handle* Handle::at(const void* address) {
  return handles.find(address);
}

Object::~Object() {
  if (handle_ != nullptr) handles.giveBack(*handle_);
}

void Object::release() {
  if (references_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;

  // The handle closes first, since destructors run the application's callbacks.
  if (handle_ != nullptr) {
    handle_->kind.store(Kind::Released, std::memory_order_relaxed);
    ++handle_->generation;
  }
  delete this;
}

void Object::retainForApplication() {
  retain();
  ++applicationReferences_;
}

bool Object::releaseForApplication() {
  std::uint32_t count = applicationReferences_;
  do {
    if (count == 0) return false;
  } while (!applicationReferences_.compare_exchange_weak(count, count - 1));

  release();
  return true;
}

void Object::openHandle(Kind kind, const void* dispatch) {
  handle_ = &handles.take();
  handle_->dispatch = dispatch;
  handle_->object = this;
  handle_->kind.store(kind, std::memory_order_release);
}

}  // namespace heddle::runtime
