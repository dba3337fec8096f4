// What every clCommand*KHR has in common.
#pragma once

#include "api/handles.h"
#include "runtime/command_buffer.h"

namespace heddle::api {

// The counterpart of Submission, for a command that is recorded.
class Recorder {
 public:
  // Checks all but the command's own parameters. A launch checks its properties and its mutable
  // handle itself, and passes null for both.
  Recorder(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
           cl_uint waitCount, const cl_sync_point_khr* waitList, cl_sync_point_khr* syncPoint,
           const cl_mutable_command_khr* mutableHandle);

  CommandBuffer& buffer() const { return buffer_; }
  Context& context() const { return buffer_.context(); }
  Device& device() const { return buffer_.queue().device(); }

  void record(std::shared_ptr<const Operation> operation, MutableLaunch* launch = nullptr) const;

  template <std::derived_from<Operation> Work>
  void record(Work work) const {
    record(std::make_shared<Work>(std::move(work)));
  }

 private:
  CommandBuffer& buffer_;
  cl_sync_point_khr* syncPoint_;
};

inline constexpr cl_mutable_dispatch_fields_khr kMutableFields =
    CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
    CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
    CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

// Whether a property of assertions says that no update will add work-groups.
bool promisesGroups(std::optional<cl_properties> assertions);

}  // namespace heddle::api
