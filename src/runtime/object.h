// The base of everything that an application can hold, and the handles by which it does.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace heddle::runtime {

class Context;
class Object;

enum class Kind : std::uint8_t {
  Released,
  Platform,
  Device,
  Context,
  Queue,
  Event,
  Memory,
  Sampler,
  Program,
  Kernel,
  CommandBuffer,
  MutableCommand,
};

// What a cl_mem, a cl_event and the others point to. A handle's memory is never freed and is reused
// late, so that the loader can follow a stale one and the entry point can refuse it.
struct Handle {
  const void* dispatch = nullptr;  // The loader expects it first.
  Object* object = nullptr;
  Handle* nextFree = nullptr;
  std::atomic<std::uint32_t> generation = 0;
  std::atomic<Kind> kind = Kind::Released;

  // Returns null unless `address` is one of this library's handles, live or not.
  static Handle* at(const void* address);
};

class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release();

  // The application's references have a count of their own, so that one release too many is an
  // error and frees nothing that is in use.
  void retainForApplication();
  bool releaseForApplication();
  std::uint32_t applicationReferences() const { return applicationReferences_; }

  // An object has no handle until the application gets to see it.
  void openHandle(Kind kind, const void* dispatch);
  Handle* handle() const { return handle_; }

  // The context to which errors about this object are reported.
  virtual Context* owner() { return nullptr; }

 private:
  std::atomic<std::uint32_t> references_ = 0;
  std::atomic<std::uint32_t> applicationReferences_ = 0;
  Handle* handle_ = nullptr;
};

template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(T& object) : Ref(&object) {}
  Ref(T* object) : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <typename Derived>
  Ref(const Ref<Derived>& other) : Ref(other.get()) {}

  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;

 private:
  T* object_ = nullptr;
};

template <typename T, typename... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

// Remembers an object that has a handle without keeping it alive, as kernel arguments must.
class WeakRef {
 public:
  WeakRef() = default;
  explicit WeakRef(const Object& object)
      : handle_(object.handle()), generation_(handle_->generation) {}

  bool empty() const { return handle_ == nullptr; }

  // Returns null once the object is gone.
  Object* get() const { return handle_->generation == generation_ ? handle_->object : nullptr; }

 private:
  const Handle* handle_ = nullptr;
  std::uint32_t generation_ = 0;
};

}  // namespace heddle::runtime
