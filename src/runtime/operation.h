// The work of a command, apart from its event. An operation is made for one device, with the
// addresses that its memory has there, and never changes. So it can run any number of times.
#pragma once

#include <span>
#include <vector>

#include "runtime/memory.h"
#include "runtime/profile.h"

namespace heddle::runtime {

// Bytes of a memory object that an operation needs in some domain.
struct Access {
  Ref<Memory> memory;
  MemoryDomain* domain = nullptr;
  ByteRange range;
  Use use = Use::Read;
};

// The shared allocations that an operation may touch. Freeing one waits for it.
struct SharedUse {
  std::vector<const void*> pointers;
  bool isUnknown = false;

  bool includes(const SharedBlock& block) const;
};

// This class itself does nothing, and serves for markers and barriers.
class Operation {
 public:
  virtual ~Operation() = default;

  virtual std::span<const Access> accesses() const { return {}; }
  virtual void noteSharedMemory(SharedUse& use) const;

  // Whether it takes less time to run than to hand to another thread.
  virtual bool isBrief(const Device& /*device*/) const { return true; }
  // Whether a brief operation does run inside the call that enqueues it. This is asked last, since
  // it counts the optimization as fired.
  virtual bool claimsCaller() const { return isEnabled("caller-runs"); }
  // Whether only the device's own threads may run it.
  virtual bool avoidsCaller() const { return false; }

  // Whether the host takes part in it, so that starting it on a GPU may wait for earlier work
  // there.
  virtual bool involvesHost() const { return false; }

  // Does what must precede the work, and does not count toward its profiled time: by default, it
  // brings the memory to where it is needed.
  virtual void prepare() const;
  void run(Device& device) const;

 protected:
  virtual void execute(Device& /*device*/) const {}
  virtual Activity activity() const { return {}; }
  void markWrites() const;
};

}  // namespace heddle::runtime
