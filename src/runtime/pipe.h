#pragma once

#include "protocol/host_services.h"
#include "runtime/memory.h"

namespace heddle::runtime {

inline constexpr cl_uint kMaxPipePacketSize = 64 << 10;
inline constexpr cl_uint kMaxPipeArguments = 64;
// This is only reported and never enforced, since a reservation takes no memory.
inline constexpr cl_uint kMaxPipeReservations = 64;

// The host only creates a pipe. The built-in functions of kernels move its packets.
class Pipe final : public Memory {
 public:
  static std::size_t sizeFor(cl_uint packetSize, cl_uint capacity) {
    return sizeof(HeddlePipe) + (std::size_t{packetSize} * capacity);
  }

  Pipe(Context& context, cl_mem_flags flags, cl_uint packetSize, cl_uint capacity,
       Properties properties)
      : Memory(context, flags, sizeFor(packetSize, capacity), nullptr, std::move(properties)),
        packetSize_(packetSize),
        capacity_(capacity) {
    HeddlePipe header{.capacity = capacity, .packetSize = packetSize};
    initialize({reinterpret_cast<std::byte*>(&header)}, {sizeof header, 1, 1});
  }

  cl_mem_object_type type() const override { return CL_MEM_OBJECT_PIPE; }
  cl_uint packetSize() const { return packetSize_; }
  cl_uint capacity() const { return capacity_; }

 private:
  cl_uint packetSize_;
  cl_uint capacity_;
};

}  // namespace heddle::runtime
