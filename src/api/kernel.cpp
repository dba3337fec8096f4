#include "runtime/kernel.h"

#include "api/entry.h"
#include "api/reply.h"
#include "runtime/range.h"

namespace heddle::api {
namespace {

cl_kernel createKernel(cl_program program, const char* name) {
  Program& owner = unwrap(program);
  require(name != nullptr, CL_INVALID_VALUE, "the kernel's name is NULL");
  return publish(make<Kernel>(owner, name));
}

void createKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* handles,
                            cl_uint* count) {
  Program& owner = unwrap(program);
  std::vector<Ref<Kernel>> kernels;
  for (const std::string& name : owner.kernelNames()) {
    try {
      kernels.push_back(make<Kernel>(owner, name));
    } catch (const Error& error) {
      if (error.code() != CL_INVALID_KERNEL_DEFINITION) throw;
    }
  }

  if (handles != nullptr) {
    require(capacity >= kernels.size(), CL_INVALID_VALUE, "there is room for {} of {} kernels",
            capacity, kernels.size());
    publishAll(kernels, handles);
  }
  if (count != nullptr) *count = kernels.size();
}

cl_kernel cloneKernel(cl_kernel kernel) {
  return publish(make<Kernel>(unwrap(kernel)));
}

void retainKernel(cl_kernel kernel) {
  retainObject(kernel);
}

void releaseKernel(cl_kernel kernel) {
  releaseObject(kernel);
}

void getKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void* value,
                   size_t* size) {
  const Kernel& kernel = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return reply.withText(kernel.description().name);
    case CL_KERNEL_NUM_ARGS: return reply.with<cl_uint>(kernel.description().arguments.size());
    case CL_KERNEL_REFERENCE_COUNT: return reply.with<cl_uint>(kernel.applicationReferences());
    case CL_KERNEL_CONTEXT: return reply.with<cl_context>(wrap(&kernel.context()));
    case CL_KERNEL_PROGRAM: return reply.with<cl_program>(wrap(&kernel.program()));
    case CL_KERNEL_ATTRIBUTES: return reply.withText(kernel.description().attributes);
    default: unknownQuery(name);
  }
}

const Device& deviceOf(const Kernel& kernel, cl_device_id handle) {
  const Devices& devices = kernel.program().devices();
  require(handle != nullptr || devices.size() == 1, CL_INVALID_DEVICE,
          "the device is NULL but the kernel has several");

  const Device& device = handle != nullptr ? unwrap(handle) : *devices.front();
  require(kernel.program().buildFor(device).executable != nullptr, CL_INVALID_DEVICE,
          "the kernel has not been built for that device");
  return device;
}

Size3 requiredGroupSize(const protocol::KernelT& kernel) {
  Size3 size{0, 0, 0};
  std::ranges::copy(kernel.required_group_size, size.begin());
  return size;
}

void getKernelWorkGroupInfo(cl_kernel handle, cl_device_id deviceHandle,
                            cl_kernel_work_group_info name, size_t capacity, void* value,
                            size_t* size) {
  const Kernel& kernel = unwrap(handle);
  const Device& device = deviceOf(kernel, deviceHandle);
  const KernelCode& code = *kernel.codeFor(device);
  const protocol::KernelT& description = asReported(code.description());
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return reply.with<size_t>(largestGroup(description, device.description()));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return reply.with<Size3>(requiredGroupSize(description));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return reply.with<size_t>(preferredMultiple(description, device.description()));
    case CL_KERNEL_LOCAL_MEM_SIZE: return reply.with<cl_ulong>(kernel.localMemorySize(code));
    case CL_KERNEL_PRIVATE_MEM_SIZE: return reply.with<cl_ulong>(description.private_size_per_item);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return reply.with<cl_ulong>(0);
    case CL_KERNEL_GLOBAL_WORK_SIZE: fail(CL_INVALID_VALUE, "the kernel is not a built-in one");
    default: unknownQuery(name);
  }
}

size_t itemsOfGroup(size_t inputSize, const void* input) {
  const size_t dimensions = inputSize / sizeof(size_t);
  require(input != nullptr && inputSize % sizeof(size_t) == 0 && dimensions >= 1 && dimensions <= 3,
          CL_INVALID_VALUE, "the input must be a local size of 1 to 3 dimensions");

  Size3 local{1, 1, 1};
  std::memcpy(local.data(), input, inputSize);
  return local[0] * local[1] * local[2];
}

// Replies with zeros if no local size has that many sub-groups.
void replyWithLocalSizeFor(const protocol::KernelT& kernel, const Device& device, size_t inputSize,
                           const void* input, const Reply& reply) {
  require(input != nullptr && inputSize == sizeof(size_t), CL_INVALID_VALUE,
          "the input must be a number of sub-groups");
  const size_t count = *static_cast<const size_t*>(input);
  const size_t dimensions = std::clamp<size_t>(reply.capacity() / sizeof(size_t), 1, 3);

  Size3 local = requiredGroupSize(kernel);
  if (local[0] == 0) local = {count * kernel.sub_group_size, 1, 1};
  const size_t items = local[0] * local[1] * local[2];
  const bool isPossible = count > 0 && items <= device.description().maxGroupSize &&
                          divideRoundingUp(items, kernel.sub_group_size) == count &&
                          (dimensions > 1 || local[1] == 1) && (dimensions > 2 || local[2] == 1);
  if (!isPossible) local = {0, 0, 0};
  reply.withList<size_t>(std::span(local).first(dimensions));
}

void getKernelSubGroupInfo(cl_kernel handle, cl_device_id deviceHandle,
                           cl_kernel_sub_group_info name, size_t inputSize, const void* input,
                           size_t capacity, void* value, size_t* size) {
  const Device& device = deviceOf(unwrap(handle), deviceHandle);
  const protocol::KernelT& kernel = unwrap(handle).codeFor(device)->description();
  const size_t width = kernel.sub_group_size;
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      itemsOfGroup(inputSize, input);
      return reply.with<size_t>(width);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return reply.with<size_t>(divideRoundingUp(itemsOfGroup(inputSize, input), width));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
      return replyWithLocalSizeFor(kernel, device, inputSize, input, reply);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return reply.with<size_t>(
          divideRoundingUp(largestGroup(kernel, device.description()), width));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return reply.with<size_t>(kernel.required_sub_group_count);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return reply.with<size_t>(kernel.required_sub_group_size);
    default: unknownQuery(name);
  }
}

}  // namespace

void addKernelEntries(Dispatch& table) {
  table.clCreateKernel = entry<createKernel>;
  table.clCreateKernelsInProgram = entry<createKernelsInProgram>;
  table.clCloneKernel = entry<cloneKernel>;
  table.clRetainKernel = entry<retainKernel>;
  table.clReleaseKernel = entry<releaseKernel>;
  table.clGetKernelInfo = entry<getKernelInfo>;
  table.clGetKernelWorkGroupInfo = entry<getKernelWorkGroupInfo>;
  table.clGetKernelSubGroupInfo = entry<getKernelSubGroupInfo>;
  table.clGetKernelSubGroupInfoKHR = entry<getKernelSubGroupInfo>;
  table.offer("clGetKernelSubGroupInfoKHR", entry<getKernelSubGroupInfo>);
}

}  // namespace heddle::api
