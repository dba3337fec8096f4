// Handles and the lives of objects.
#include <array>

#include "api/helpers.h"

// After the others, which choose the version of the headers.
#include <CL/cl_icd.h>

namespace heddle::test {
namespace {

const cl_icd_dispatch& dispatch() {
  return **reinterpret_cast<cl_icd_dispatch**>(platform());
}

template <typename Handle>
Handle released(const Owned<Handle>& object) {
  return object.get();
}

// Calls the driver directly with a handle and zeros, past the loader's own check for null.
template <typename Result, typename Handle, typename... Rest>
cl_int callWith(Result (*function)(Handle, Rest...), void* handle) {
  std::tuple<Handle, Rest...> arguments{static_cast<Handle>(handle), Rest()...};
  if constexpr (std::is_pointer_v<Result>) {
    cl_int code = CL_SUCCESS;
    std::get<sizeof...(Rest)>(arguments) = &code;
    EXPECT_EQ(std::apply(function, arguments), nullptr);
    return code;
  } else {
    return std::apply(function, arguments);
  }
}

template <typename... Functions>
void expectRefusals(cl_int code, void* stale, Functions... functions) {
  std::array<void*, 8> foreign{};
  for (void* handle : {static_cast<void*>(nullptr), stale, static_cast<void*>(platform()),
                       static_cast<void*>(foreign.data())}) {
    const std::vector<cl_int> codes{callWith(functions, handle)...};
    EXPECT_EQ(codes, std::vector(codes.size(), code));
  }
}

TEST(Handles, EverySlotOfTheDispatchTableIsFilled) {
  const auto* slots = reinterpret_cast<void* const*>(&dispatch());
  constexpr std::size_t kSlotsOfOpenCl31 = 150;
  for (std::size_t slot = 0; slot < kSlotsOfOpenCl31; ++slot) {
    EXPECT_NE(slots[slot], nullptr) << slot;
  }
  EXPECT_EQ(slots[kSlotsOfOpenCl31 - 1], extension<void*>("clGetKernelSuggestedLocalWorkSizeKHR"));
}

TEST(Handles, BadContextsAreRefused) {
  const cl_icd_dispatch& cl = dispatch();
  cl_context stale =
      released(create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr));
  expectRefusals(CL_INVALID_CONTEXT, stale, cl.clRetainContext, cl.clReleaseContext,
                 cl.clGetContextInfo, cl.clSetContextDestructorCallback, cl.clCreateCommandQueue,
                 cl.clCreateCommandQueueWithProperties, cl.clCreateBuffer,
                 cl.clCreateBufferWithProperties, cl.clCreateUserEvent,
                 cl.clCreateProgramWithSource, cl.clCreateProgramWithBinary,
                 cl.clCreateProgramWithIL, cl.clCreateProgramWithBuiltInKernels, cl.clLinkProgram,
                 cl.clGetSupportedImageFormats);
}

TEST(Handles, BadQueuesAreRefused) {
  const cl_icd_dispatch& cl = dispatch();
  cl_command_queue stale = released(makeQueue());
  expectRefusals(CL_INVALID_COMMAND_QUEUE, stale, cl.clRetainCommandQueue, cl.clReleaseCommandQueue,
                 cl.clGetCommandQueueInfo, cl.clSetCommandQueueProperty, cl.clFlush, cl.clFinish,
                 cl.clEnqueueReadBuffer, cl.clEnqueueWriteBuffer, cl.clEnqueueCopyBuffer,
                 cl.clEnqueueReadBufferRect, cl.clEnqueueWriteBufferRect,
                 cl.clEnqueueCopyBufferRect, cl.clEnqueueFillBuffer, cl.clEnqueueMapBuffer,
                 cl.clEnqueueUnmapMemObject, cl.clEnqueueMigrateMemObjects,
                 cl.clEnqueueNDRangeKernel, cl.clEnqueueTask, cl.clEnqueueNativeKernel,
                 cl.clEnqueueMarker, cl.clEnqueueBarrier, cl.clEnqueueWaitForEvents,
                 cl.clEnqueueMarkerWithWaitList, cl.clEnqueueBarrierWithWaitList,
                 cl.clEnqueueSVMFree, cl.clEnqueueSVMMemcpy, cl.clEnqueueSVMMemFill,
                 cl.clEnqueueSVMMap, cl.clEnqueueSVMUnmap, cl.clEnqueueSVMMigrateMem);
}

TEST(Handles, BadDevicesMemoryAndEventsAreRefused) {
  const cl_icd_dispatch& cl = dispatch();
  cl_mem buffer = released<cl_mem>(Buffer<int>(1));
  cl_event event = released(create(clCreateUserEvent, context()));

  expectRefusals(CL_INVALID_DEVICE, buffer, cl.clGetDeviceInfo, cl.clCreateSubDevices,
                 cl.clRetainDevice, cl.clReleaseDevice, cl.clGetHostTimer,
                 cl.clGetDeviceAndHostTimer);
  expectRefusals(CL_INVALID_MEM_OBJECT, buffer, cl.clRetainMemObject, cl.clReleaseMemObject,
                 cl.clGetMemObjectInfo, cl.clCreateSubBuffer, cl.clSetMemObjectDestructorCallback);
  expectRefusals(CL_INVALID_EVENT, event, cl.clRetainEvent, cl.clReleaseEvent, cl.clGetEventInfo,
                 cl.clGetEventProfilingInfo, cl.clSetEventCallback, cl.clSetUserEventStatus);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, &event, nullptr), CL_INVALID_EVENT_WAIT_LIST);
}

TEST(Handles, BadProgramsAndKernelsAreRefused) {
  const cl_icd_dispatch& cl = dispatch();
  cl_program program = released(programFromSource("x"));
  cl_kernel kernel = released<cl_kernel>(Program(affineSource(3)).kernel("k"));

  expectRefusals(CL_INVALID_PROGRAM, program, cl.clRetainProgram, cl.clReleaseProgram,
                 cl.clBuildProgram, cl.clCompileProgram, cl.clGetProgramInfo,
                 cl.clGetProgramBuildInfo, cl.clCreateKernel, cl.clCreateKernelsInProgram,
                 cl.clSetProgramSpecializationConstant, cl.clSetProgramReleaseCallback);
  expectRefusals(CL_INVALID_KERNEL, kernel, cl.clRetainKernel, cl.clReleaseKernel, cl.clCloneKernel,
                 cl.clSetKernelArg, cl.clSetKernelArgSVMPointer, cl.clSetKernelExecInfo,
                 cl.clGetKernelInfo, cl.clGetKernelArgInfo, cl.clGetKernelWorkGroupInfo,
                 cl.clGetKernelSubGroupInfo);
}

TEST(Handles, TheCallbackHearsWhichCallFailedAndWhy) {
  cl_mem stale = released<cl_mem>(Buffer<int>(1));
  int value = 0;
  clEnqueueReadBuffer(queue(), stale, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
  EXPECT_EQ(lastMessage(),
            "clEnqueueReadBuffer failed with -38: the memory object has been released");
}

TEST(Handles, AQueueKeepsItsContextUsable) {
  auto own = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  std::vector<int> calls;
  const auto first = [](cl_context, void* log) {
    static_cast<std::vector<int>*>(log)->push_back(1);
  };
  const auto next = [](cl_context, void* log) {
    static_cast<std::vector<int>*>(log)->push_back(2);
  };
  check(clSetContextDestructorCallback(own, first, &calls));
  check(clSetContextDestructorCallback(own, next, &calls));
  auto holder = create(clCreateCommandQueue, own, rootDevice(), 0);
  own = {};

  auto* reached = info<cl_context>(clGetCommandQueueInfo, holder, CL_QUEUE_CONTEXT);
  EXPECT_EQ(clReleaseContext(reached), CL_INVALID_CONTEXT);
  EXPECT_EQ(clRetainContext(reached), CL_SUCCESS);
  EXPECT_EQ(codeOfCreate(clCreateBuffer, reached, 0, 4, nullptr), CL_SUCCESS);
  EXPECT_EQ(clReleaseContext(reached), CL_SUCCESS);
  EXPECT_TRUE(calls.empty());

  holder = {};
  EXPECT_EQ(calls, (std::vector{2, 1}));
}

TEST(Handles, ObjectsOfAnotherContextAreRefused) {
  const auto other = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr);
  const auto buffer = create(clCreateBuffer, other, 0, 4, nullptr);
  const auto event = create(clCreateUserEvent, other);
  int value = 0;

  EXPECT_EQ(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
  EXPECT_EQ(codeOf([&] { marker(queue(), {event}); }), CL_INVALID_CONTEXT);
}

TEST(Handles, ContextPropertiesAreCheckedAndComeBackAsGiven) {
  using Properties = std::vector<cl_context_properties>;
  const auto ours = reinterpret_cast<cl_context_properties>(platform());
  const auto make = [](const Properties& properties) {
    cl_device_id root = rootDevice();
    return create(clCreateContext, properties.data(), 1, &root, nullptr, nullptr);
  };

  const Properties valid{CL_CONTEXT_PLATFORM, ours, 0};
  EXPECT_EQ(infoList<cl_context_properties>(clGetContextInfo, make(valid), CL_CONTEXT_PROPERTIES),
            valid);
  EXPECT_EQ(infoList<cl_context_properties>(clGetContextInfo, context(), CL_CONTEXT_PROPERTIES),
            Properties());
  EXPECT_EQ(codeOf([&] { make({CL_CONTEXT_PLATFORM, ours, CL_CONTEXT_PLATFORM, ours, 0}); }),
            CL_INVALID_PROPERTY);
  EXPECT_EQ(codeOf([&] { make({CL_CONTEXT_PLATFORM, ours, 0x7777, 1, 0}); }), CL_INVALID_PROPERTY);
}

}  // namespace
}  // namespace heddle::test
