// cl_intel_global_variable_access, on which SYCL's device_global rests.

#include "api/entry.h"
#include "api/transfer.h"
#include "runtime/executable.h"
#include "runtime/program.h"

namespace heddle::api {
namespace {

struct HeldVariable : Executable::Variable {
  // The variable lives as long as this does.
  std::shared_ptr<Executable> owner;

  Place place() const {
    return {.offset = reinterpret_cast<std::uintptr_t>(address), .owner = owner};
  }
};

HeldVariable findVariable(const Program& program, const Device& device, const char* name) {
  require(name != nullptr, CL_INVALID_VALUE, "the variable's name is NULL");
  std::shared_ptr<Executable> executable =
      program.isFor(device) ? program.buildFor(device).executable : nullptr;
  require(executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built for the device");

  const Executable::Variable variable = executable->findVariable(name);
  require(variable.address != nullptr, CL_INVALID_ARG_VALUE, "the program has no variable {:?}",
          name);
  return {variable, std::move(executable)};
}

HeldVariable findPart(const Submission& submission, cl_program program, const char* name,
                      size_t size, size_t offset, const void* pointer) {
  HeldVariable variable =
      findVariable(unwrapIn(submission.context(), program), submission.queue().device(), name);
  const std::uint64_t whole = variable.description->size;
  require(pointer != nullptr, CL_INVALID_VALUE, "the host pointer is NULL");
  require(offset <= whole && size <= whole - offset, CL_INVALID_VALUE,
          "{} bytes at offset {} reach past the {} bytes of variable {}", size, offset, whole,
          name);
  variable.address += offset;
  return variable;
}

void enqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name,
                                    cl_bool isBlocking, size_t size, size_t offset, void* to,
                                    cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  const HeldVariable from = findPart(submission, program, name, size, offset, to);
  require(from.description->is_readable, CL_INVALID_OPERATION, "the host may not read {}", name);
  submission.submit(Copy(submission.device(), CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL,
                         placeOnHost(to), from.place(), {size, 1, 1}));
}

void enqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name,
                                     cl_bool isBlocking, size_t size, size_t offset,
                                     const void* from, cl_uint waitCount, const cl_event* waitList,
                                     cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  const HeldVariable to = findPart(submission, program, name, size, offset, from);
  require(to.description->is_writable, CL_INVALID_OPERATION, "the host may not write {}", name);
  submission.submit(Copy(submission.device(), CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL, to.place(),
                         placeOnHost(from), {size, 1, 1}));
}

void getDeviceGlobalVariablePointerINTEL(cl_device_id device, cl_program program, const char* name,
                                         size_t* size, void** address) {
  const HeldVariable variable = findVariable(unwrap(program), unwrap(device), name);
  if (size != nullptr) *size = variable.description->size;
  if (address != nullptr) *address = variable.address;
}

}  // namespace

void addGlobalVariableEntries(Dispatch& table) {
  table.offer("clEnqueueReadGlobalVariableINTEL", entry<enqueueReadGlobalVariableINTEL>);
  table.offer("clEnqueueWriteGlobalVariableINTEL", entry<enqueueWriteGlobalVariableINTEL>);
  table.offer("clGetDeviceGlobalVariablePointerINTEL", entry<getDeviceGlobalVariablePointerINTEL>);
}

}  // namespace heddle::api
