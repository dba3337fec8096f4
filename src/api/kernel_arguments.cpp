#include "api/kernel_arguments.h"

#include "api/entry.h"
#include "api/image.h"
#include "api/memory.h"
#include "api/reply.h"
#include "runtime/check_reports.h"
#include "runtime/device_queue.h"
#include "runtime/kernel.h"
#include "runtime/sampler.h"

namespace heddle::api {
namespace {

using protocol::ArgumentKind;
using protocol::ArgumentT;

const ArgumentT& argumentOf(const Kernel& kernel, cl_uint index) {
  const protocol::KernelT& description = kernel.description();
  require(index < description.arguments.size(), CL_INVALID_ARG_INDEX,
          "kernel {} has {} arguments, so there is no argument {}", description.name,
          description.arguments.size(), index);
  return *description.arguments[index];
}

void checkSize(const ArgumentT& argument, size_t size) {
  require(size == argument.size, CL_INVALID_ARG_SIZE,
          "argument {} of type {} takes {} bytes, not {}", argument.name, argument.type_name,
          argument.size, size);
}

// Returns a null handle if the pointer to the value is null.
template <typename ClHandle>
ClHandle readHandle(const ArgumentT& argument, size_t size, const void* value) {
  checkSize(argument, size);
  ClHandle handle = nullptr;
  if (value != nullptr) std::memcpy(&handle, value, sizeof(ClHandle));
  return handle;
}

// An application that mixes contexts is not refused, if the kernel's devices can reach the memory.
void setMemory(Kernel& kernel, cl_uint index, const Memory& memory) {
  if (&memory.context() != &kernel.context()) {
    const std::string mistake =
        format("argument {} is a memory object of another context", argumentOf(kernel, index).name);
    require(memory.storage().migrates() || !kernel.context().hasMemoryDomains(),
            CL_INVALID_MEM_OBJECT, "{}", mistake);
    reportMistake(mistake, kernel.description().name);
  }
  kernel.setObject(index, memory);
}

void setBuffer(Kernel& kernel, cl_uint index, cl_mem handle) {
  if (handle == nullptr) return kernel.setPointer(index, nullptr);

  const Memory& buffer = unwrap(handle);
  require(buffer.type() == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT,
          "argument {} takes a buffer", argumentOf(kernel, index).name);
  setMemory(kernel, index, buffer);
}

void setPipe(Kernel& kernel, cl_uint index, cl_mem handle) {
  const Memory& pipe = unwrap(handle);
  require(pipe.type() == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "argument {} takes a pipe",
          argumentOf(kernel, index).name);
  setMemory(kernel, index, pipe);
}

void setDeviceQueue(Kernel& kernel, cl_uint index, cl_command_queue handle) {
  const Queue& queue = unwrap(handle, CL_INVALID_DEVICE_QUEUE);
  require(queue.isOnDevice(), CL_INVALID_DEVICE_QUEUE, "argument {} takes a queue on the device",
          argumentOf(kernel, index).name);
  kernel.setObject(index, queue);
}

void setImage(Kernel& kernel, cl_uint index, cl_mem handle) {
  const Image& image = asImage(unwrap(handle));
  checkImageArgument(argumentOf(kernel, index), image);
  setMemory(kernel, index, image);
}

// The kernel keeps only the sampler's flags, so the sampler may be released before the launch.
void setSampler(Kernel& kernel, cl_uint index, cl_sampler handle) {
  const std::uint64_t flags = unwrap(handle).flags();
  kernel.setValue(index, &flags);
}

void setKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  setArgument(unwrap(kernel), index, size, value);
}

void setKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  setPointerArgument(unwrap(kernel), index, pointer);
}

void setKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* pointer) {
  setKernelArgSVMPointer(kernel, index, pointer);
}

void setKernelArgDevicePointerEXT(cl_kernel handle, cl_uint index, cl_ulong address) {
  Kernel& kernel = unwrap(handle);
  const ArgumentT& argument = argumentOf(kernel, index);
  require(argument.kind == ArgumentKind::Buffer, CL_INVALID_ARG_INDEX,
          "argument {} is not a global pointer", argument.name);
  kernel.setPointer(index, reinterpret_cast<const void*>(address));
}

void setKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  setExecInfo(unwrap(kernel), name, size, value);
}

void allowSystemPointers(Kernel& kernel, bool isAllowed) {
  const auto reachesThem = [](const Ref<Device>& device) {
    return device->description().reachesAllHostMemory();
  };
  require(!isAllowed || std::ranges::any_of(kernel.context().devices(), reachesThem),
          CL_INVALID_OPERATION, "no device of the context has system SVM");
  kernel.allowSystemPointers(isAllowed);
}

// SPIR-V and SPIR hold this information or not, whatever the options.
void checkKeepsArgumentInfo(const Kernel& kernel) {
  const Program& program = kernel.program();
  const auto asksForIt = [&](const Ref<Device>& device) {
    return program.buildFor(*device).options.find("-cl-kernel-arg-info") != std::string::npos;
  };
  if (program.origin() == Program::Origin::Source &&
      std::ranges::none_of(program.devices(), asksForIt)) {
    reportMistake("clGetKernelArgInfo needs the build option -cl-kernel-arg-info",
                  kernel.description().name);
  }
}

cl_kernel_arg_address_qualifier addressQualifierOf(const ArgumentT& argument) {
  switch (argument.address_space) {
    case protocol::AddressSpace::Global: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case protocol::AddressSpace::Constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case protocol::AddressSpace::Local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifierOf(const ArgumentT& argument) {
  switch (argument.access) {
    case protocol::Access::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case protocol::Access::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    case protocol::Access::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
    default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

cl_kernel_arg_type_qualifier typeQualifierOf(const ArgumentT& argument) {
  return (argument.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (argument.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
         (argument.kind == ArgumentKind::Pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

void getKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                      void* value, size_t* size) {
  const ArgumentT& argument = argumentOf(unwrap(kernel), index);
  if (settings().check) checkKeepsArgumentInfo(unwrap(kernel));
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return reply.with<cl_uint>(addressQualifierOf(argument));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return reply.with<cl_uint>(accessQualifierOf(argument));
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return reply.with<cl_bitfield>(typeQualifierOf(argument));
    case CL_KERNEL_ARG_TYPE_NAME: return reply.withText(argument.type_name);
    case CL_KERNEL_ARG_NAME: return reply.withText(argument.name);
    default: unknownQuery(name);
  }
}

}  // namespace

void setArgument(Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const ArgumentT& argument = argumentOf(kernel, index);

  // The argument is unset first, so that no launch goes ahead with its old value if this call
  // fails.
  kernel.unset(index);
  switch (argument.kind) {
    case ArgumentKind::Value:
      require(value != nullptr, CL_INVALID_ARG_VALUE, "the value of argument {} is NULL",
              argument.name);
      checkSize(argument, size);
      return kernel.setValue(index, value);
    case ArgumentKind::Local:
      require(value == nullptr, CL_INVALID_ARG_VALUE,
              "argument {} is local memory, which takes a size and no value", argument.name);
      return kernel.setLocalSize(index, size);
    case ArgumentKind::Buffer:
      return setBuffer(kernel, index, readHandle<cl_mem>(argument, size, value));
    case ArgumentKind::Pipe:
      return setPipe(kernel, index, readHandle<cl_mem>(argument, size, value));
    case ArgumentKind::Queue:
      return setDeviceQueue(kernel, index, readHandle<cl_command_queue>(argument, size, value));
    case ArgumentKind::Image:
      return setImage(kernel, index, readHandle<cl_mem>(argument, size, value));
    case ArgumentKind::Sampler:
      return setSampler(kernel, index, readHandle<cl_sampler>(argument, size, value));
  }
}

void setPointerArgument(Kernel& kernel, cl_uint index, const void* pointer) {
  const ArgumentT& argument = argumentOf(kernel, index);
  require(argument.kind == ArgumentKind::Buffer, CL_INVALID_ARG_VALUE,
          "argument {} is not a global or constant pointer", argument.name);
  kernel.setPointer(index, pointer);
}

// A kernel can reach all memory anyway. This call only keeps variants from assuming that it does
// not.
void setExecInfo(Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
      require(size % sizeof(void*) == 0 && (value != nullptr || size == 0), CL_INVALID_VALUE,
              "the value must be a list of pointers");
      for (const void* pointer :
           std::span(static_cast<void* const*>(value), size / sizeof(void*))) {
        const auto block = kernel.context().sharedMemory().find(pointer);
        if (pointer != nullptr) kernel.allowIndirectAccess(block ? block->size : kUnknownReach);
      }
      return;

    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      require(size == sizeof(cl_bool) && value != nullptr, CL_INVALID_VALUE,
              "the value must be a cl_bool");
      if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
        allowSystemPointers(kernel, *static_cast<const cl_bool*>(value) != CL_FALSE);
      } else if (*static_cast<const cl_bool*>(value) != CL_FALSE) {
        kernel.allowIndirectAccess(0);
      }
      return;

    default: fail(CL_INVALID_VALUE, "unknown kind of information {:#x}", name);
  }
}

void addKernelArgumentEntries(Dispatch& table) {
  table.clSetKernelArg = entry<setKernelArg>;
  table.clSetKernelArgSVMPointer = entry<setKernelArgSVMPointer>;
  table.clSetKernelExecInfo = entry<setKernelExecInfo>;
  table.clGetKernelArgInfo = entry<getKernelArgInfo>;
  table.offer("clSetKernelArgMemPointerINTEL", entry<setKernelArgMemPointerINTEL>);
  table.offer("clSetKernelArgDevicePointerEXT", entry<setKernelArgDevicePointerEXT>);
}

}  // namespace heddle::api
