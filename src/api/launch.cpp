#include "runtime/launch.h"

#include "api/entry.h"
#include "api/memory.h"
#include "api/queue.h"
#include "protocol/kernel_abi.h"

namespace heddle::api {
namespace {

using protocol::kMaxGroupSize;

// Without a global size the range is empty.
Range readRange(cl_uint dimensions, const size_t* offset, const size_t* global) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "a range has 1 to 3 dimensions, not {}", dimensions);

  Range range{.dimensions = dimensions};
  size_t items = 1;
  bool overflows = false;
  for (cl_uint dimension = 0; dimension < dimensions; ++dimension) {
    range.global[dimension] = global != nullptr ? global[dimension] : 0;
    range.offset[dimension] = offset != nullptr ? offset[dimension] : 0;
    require(range.offset[dimension] <= SIZE_MAX - range.global[dimension], CL_INVALID_GLOBAL_OFFSET,
            "the ids of dimension {} overflow", dimension);
    overflows |= __builtin_mul_overflow(items, range.global[dimension], &items);
  }
  require(!overflows || std::ranges::count(range.global, 0) != 0, CL_INVALID_GLOBAL_WORK_SIZE,
          "the number of work-items overflows");
  return range;
}

void checkLocalSize(const protocol::KernelT& kernel, const Range& range) {
  const Size3& local = range.local;
  const auto refuse = [&](cl_int code, const std::string& reason) {
    fail(code, "the local size {} of kernel {} {}", toText(local), kernel.name, reason);
  };

  if (std::ranges::min(local) == 0) refuse(CL_INVALID_WORK_GROUP_SIZE, "is empty");
  if (const auto& required = kernel.required_group_size;
      !required.empty() && !std::ranges::equal(required, local)) {
    refuse(CL_INVALID_WORK_GROUP_SIZE,
           "is not the required " + toText({required[0], required[1], required[2]}));
  }
  if (const std::size_t count = kernel.required_sub_group_count;
      count != 0 &&
      divideRoundingUp(local[0] * local[1] * local[2], kernel.sub_group_size) != count) {
    refuse(CL_INVALID_WORK_GROUP_SIZE,
           format("does not make the required {} sub-groups of {}", count, kernel.sub_group_size));
  }
  if (std::ranges::max(local) > kMaxGroupSize) {
    refuse(CL_INVALID_WORK_ITEM_SIZE, format("exceeds {} in a dimension", kMaxGroupSize));
  }
  if (local[0] * local[1] * local[2] > kMaxGroupSize) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, format("exceeds {} work-items", kMaxGroupSize));
  }
  if (kernel.needs_uniform_groups && range.items() != 0 && !range.hasOnlyWholeGroups()) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, "does not divide the global size " + toText(range.global));
  }
}

void submitKernel(const Submission& submission, cl_command_type type, const Kernel& kernel,
                  Range range, const size_t* local) {
  const Device& device = submission.queue().device();
  const KernelCode& code = *kernel.codeFor(device);
  const protocol::KernelT& description = code.description();

  if (local != nullptr) {
    std::copy_n(local, range.dimensions, range.local.begin());
    checkLocalSize(description, range);
  } else if (range.items() != 0 &&
             (!description.ignores_groups || !description.required_group_size.empty() ||
              description.required_sub_group_count != 0)) {
    range.local = device.suggestLocalSize(description, range.global);
    checkLocalSize(description, range);
  }

  const std::uint64_t localMemory = kernel.localMemorySize(code);
  require(localMemory <= kLocalMemorySize + protocol::kMemoryAlignment, CL_OUT_OF_RESOURCES,
          "kernel {} needs {} bytes of local memory, and the device has {}", description.name,
          localMemory, kLocalMemorySize);

  const std::uint64_t privateMemory =
      privateMemorySize(description, description.ignores_groups ? Size3{1, 1, 1} : range.local);
  require(privateMemory <= kMaxPrivateMemorySize, CL_OUT_OF_RESOURCES,
          "a group of kernel {} needs {} bytes of private memory, and the limit is {}",
          description.name, privateMemory, kMaxPrivateMemorySize);
  submission.submit(make<KernelCommand>(submission.queue(), type, kernel, range));
}

void enqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                          const size_t* offset, const size_t* global, const size_t* local,
                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  const Kernel& kernel = unwrapIn(submission.context(), handle);
  submitKernel(submission, CL_COMMAND_NDRANGE_KERNEL, kernel, readRange(dimensions, offset, global),
               local);
}

void enqueueTask(cl_command_queue queue, cl_kernel handle, cl_uint waitCount,
                 const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  const size_t one = 1;
  submitKernel(submission, CL_COMMAND_TASK, unwrapIn(submission.context(), handle), Range(), &one);
}

void getKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                     const size_t* offset, const size_t* global, size_t* local) {
  const Queue& target = unwrap(queue);
  const Kernel& kernel = unwrapIn(target.context(), handle);
  const Range range = readRange(dimensions, offset, global);
  require(range.items() != 0, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is NULL or empty");
  require(local != nullptr, CL_INVALID_VALUE, "the place for the local size is NULL");

  const KernelLaunch launch(kernel, target.device(), range);
  const Size3 suggested =
      target.device().suggestLocalSize(launch.code().description(), range.global);
  std::copy_n(suggested.begin(), dimensions, local);
}

void enqueueNativeKernel(cl_command_queue queue, void (*function)(void*), void* arguments,
                         size_t size, cl_uint bufferCount, const cl_mem* buffers,
                         const void** locations, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  require(function != nullptr, CL_INVALID_VALUE, "the function is NULL");
  require((arguments == nullptr) == (size == 0), CL_INVALID_VALUE,
          "the arguments and their size must be given together");
  listOf(bufferCount, buffers, "buffers");
  listOf(bufferCount, locations, "locations");

  const auto* original = static_cast<const std::byte*>(arguments);
  std::vector<std::byte> copy(original, original + size);
  std::vector<Ref<Memory>> kept;
  for (cl_uint index = 0; index < bufferCount; ++index) {
    const size_t offset = static_cast<const std::byte*>(locations[index]) - original;
    require(size >= sizeof(void*) && offset <= size - sizeof(void*), CL_INVALID_VALUE,
            "location {} is outside the arguments", index);

    const void* data = nullptr;
    if (buffers[index] != nullptr) {
      data = kept.emplace_back(unwrapBuffer(submission.context(), buffers[index]))->data();
    }
    std::memcpy(&copy[offset], &data, sizeof data);
  }

  submission.submit(CL_COMMAND_NATIVE_KERNEL, size,
                    [function, copy = std::move(copy), kept = std::move(kept)](Device&) mutable {
                      function(copy.empty() ? nullptr : copy.data());
                    });
}

}  // namespace

void addLaunchEntries(Dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<enqueueNDRangeKernel>;
  table.clEnqueueTask = entry<enqueueTask>;
  table.clEnqueueNativeKernel = entry<enqueueNativeKernel>;
  table.getKernelSuggestedLocalWorkSize = entry<getKernelSuggestedLocalWorkSize>;
  table.offer("clGetKernelSuggestedLocalWorkSizeKHR", entry<getKernelSuggestedLocalWorkSize>);
}

}  // namespace heddle::api
