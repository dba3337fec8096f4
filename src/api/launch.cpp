#include "api/launch.h"

#include "api/entry.h"
#include "api/memory.h"
#include "api/queue.h"
#include "protocol/kernel_abi.h"
#include "runtime/check_reports.h"
#include "runtime/launch.h"
#include "runtime/transfers.h"

namespace heddle::api {
namespace {

void checkLocalSize(const protocol::KernelT& kernel, const DeviceDescription& device,
                    const Range& range) {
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
  if (!std::ranges::equal(local, device.maxItemSizes, std::less_equal())) {
    refuse(CL_INVALID_WORK_ITEM_SIZE,
           format("exceeds {} in a dimension", toText(device.maxItemSizes)));
  }
  const std::size_t items = local[0] * local[1] * local[2];
  if (items > device.maxGroupSize) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, format("exceeds {} work-items", device.maxGroupSize));
  }
  if (settings().check && items > largestGroup(kernel, device)) {
    reportMistake(format("the local size {} exceeds its CL_KERNEL_WORK_GROUP_SIZE of {}",
                         toText(local), largestGroup(kernel, device)),
                  kernel.name);
  }
  if (kernel.needs_uniform_groups && range.items() != 0 && !range.hasOnlyWholeGroups()) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, "does not divide the global size " + toText(range.global));
  }
}

void checkConstantBuffers(const Kernel& kernel, const DeviceDescription& device) {
  for (std::size_t index = 0; index < kernel.bindings().size(); ++index) {
    const protocol::ArgumentT& argument = *kernel.description().arguments[index];
    const WeakRef& object = kernel.bindings()[index].object;
    if (argument.address_space != protocol::AddressSpace::Constant || object.empty()) continue;

    const auto* buffer = static_cast<const Memory*>(object.get());
    require(buffer == nullptr || buffer->size() <= device.constantMemorySize, CL_OUT_OF_RESOURCES,
            "constant argument {} of kernel {} is larger than the device's {} bytes", argument.name,
            kernel.description().name, device.constantMemorySize);
  }
}

void checkMemorySizes(const Kernel& kernel, const KernelCode& code, const DeviceDescription& device,
                      const Range& range) {
  const protocol::KernelT& description = code.description();
  if (device.enforcesConstantMemorySize) checkConstantBuffers(kernel, device);

  const std::uint64_t localMemory = kernel.localMemorySize(code);
  require(localMemory <= device.localMemorySize + protocol::kMemoryAlignment, CL_OUT_OF_RESOURCES,
          "kernel {} needs {} bytes of local memory, and the device has {}", description.name,
          localMemory, device.localMemorySize);

  const std::uint64_t privateMemory =
      privateMemorySize(description, description.ignores_groups ? Size3{1, 1, 1} : range.local);
  require(privateMemory <= kMaxPrivateMemorySize, CL_OUT_OF_RESOURCES,
          "a group of kernel {} needs {} bytes of private memory, and the limit is {}",
          description.name, privateMemory, kMaxPrivateMemorySize);
}

Range checkedRange(const Kernel& kernel, const Device& device, Range range, const size_t* local) {
  const KernelCode& code = *kernel.codeFor(device);
  const protocol::KernelT& description = code.description();

  if (local != nullptr) {
    std::copy_n(local, range.dimensions, range.local.begin());
    checkLocalSize(description, device.description(), range);
  } else if (range.items() != 0 &&
             (!description.ignores_groups || !description.required_group_size.empty() ||
              description.required_sub_group_count != 0)) {
    range.local = device.suggestLocalSize(asReported(description), range.global);
    checkLocalSize(description, device.description(), range);
  }
  checkMemorySizes(kernel, code, device.description(), range);
  return range;
}

void submitKernel(const Submission& submission, cl_command_type type, const Kernel& kernel,
                  const Range& given, const size_t* local) {
  const Range range = checkLaunch(kernel, submission.device(), given, local);
  const auto command =
      make<CommandOf<KernelLaunch>>(submission.queue(), type, kernel, submission.device(), range);
  const auto& launch = static_cast<const KernelLaunch&>(command->operation());
  if (range.items() != 0) launch.code().noteEnqueued(launch);
  submission.submit(command);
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
      target.device().suggestLocalSize(asReported(launch.code().description()), range.global);
  std::copy_n(suggested.begin(), dimensions, local);
}

void enqueueNativeKernel(cl_command_queue queue, void (*function)(void*), void* arguments,
                         size_t size, cl_uint bufferCount, const cl_mem* buffers,
                         const void** locations, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  require(submission.device().description().isCpu(), CL_INVALID_OPERATION,
          "only a CPU runs native kernels");
  require(function != nullptr, CL_INVALID_VALUE, "the function is NULL");
  require((arguments == nullptr) == (size == 0), CL_INVALID_VALUE,
          "the arguments and their size must be given together");
  listOf(bufferCount, buffers, "buffers");
  listOf(bufferCount, locations, "locations");

  const auto* original = static_cast<const std::byte*>(arguments);
  std::vector<std::byte> copy(original, original + size);
  std::vector<Access> accesses;
  for (cl_uint index = 0; index < bufferCount; ++index) {
    const size_t offset = static_cast<const std::byte*>(locations[index]) - original;
    require(size >= sizeof(void*) && offset <= size - sizeof(void*), CL_INVALID_VALUE,
            "location {} is outside the arguments", index);

    const void* data = nullptr;
    if (buffers[index] != nullptr) {
      Memory& buffer = unwrapBuffer(submission.context(), buffers[index]);
      data = buffer.addressIn(nullptr);
      accesses.push_back({buffer, nullptr, {0, buffer.size()}, Use::Modify});
    }
    std::memcpy(&copy[offset], &data, sizeof data);
  }

  const auto call = [function, copy]() mutable { function(copy.empty() ? nullptr : copy.data()); };
  submission.submit(HostCall(CL_COMMAND_NATIVE_KERNEL, call, std::move(accesses)));
}

}  // namespace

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

Range checkLaunch(const Kernel& kernel, const Device& device, const Range& range,
                  const size_t* local) {
  try {
    return checkedRange(kernel, device, range, local);
  } catch (const Error& error) {
    // A program that has only ever run on a CPU may well ignore the code.
    if (!device.description().isCpu()) reportMistake(error.what(), kernel.description().name);
    throw;
  }
}

void addLaunchEntries(Dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<enqueueNDRangeKernel>;
  table.clEnqueueTask = entry<enqueueTask>;
  table.clEnqueueNativeKernel = entry<enqueueNativeKernel>;
  table.setSlotOfOpenCl31(entry<getKernelSuggestedLocalWorkSize>);
  table.offer("clGetKernelSuggestedLocalWorkSizeKHR", entry<getKernelSuggestedLocalWorkSize>);
}

}  // namespace heddle::api
