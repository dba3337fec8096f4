#include <gmock/gmock.h>

#include "api/helpers.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;

// Debian 12's headers have an early draft of these extensions, with other parameters. So the
// arguments give the type, which differs from the function's in what its pointers point to.
template <typename... Arguments>
[[clang::no_sanitize("function")]] cl_int call(const char* name, Arguments... arguments) {
  return extension<cl_int (*)(Arguments...)>(name)(arguments...);
}

struct Config {
  cl_mutable_command_khr command = nullptr;
  cl_uint argumentCount = 0;
  cl_uint pointerCount = 0;
  cl_uint execInfoCount = 0;
  cl_uint dimensions = 0;
  const cl_mutable_dispatch_arg_khr* arguments = nullptr;
  const void* pointers = nullptr;
  const void* execInfos = nullptr;
  const size_t* offset = nullptr;
  const size_t* global = nullptr;
  const size_t* local = nullptr;
};

class Commands {
 public:
  explicit Commands(cl_bitfield flags = 0) {
    const std::array<cl_properties, 3> properties{CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    cl_command_queue target = queue(1);
    cl_int code = CL_SUCCESS;
    handle = extension<clCreateCommandBufferKHR_fn>("clCreateCommandBufferKHR")(
        1, &target, properties.data(), &code);
    check(code);
  }
  Commands(const Commands&) = delete;
  ~Commands() { call("clReleaseCommandBufferKHR", handle); }

  // `arguments` are the command's own.
  template <typename... Arguments>
  cl_int record(const char* name, Arguments... arguments) {
    const cl_uint waitCount = last != 0 ? 1 : 0;
    const cl_sync_point_khr earlier = last;
    return call(name, handle, nullptr, nullptr, arguments..., waitCount,
                waitCount != 0 ? &earlier : nullptr, &last, nullptr);
  }

  cl_mutable_command_khr launch(const Kernel& kernel, size_t items) const {
    cl_mutable_command_khr command = nullptr;
    check(call("clCommandNDRangeKernelKHR", handle, nullptr, nullptr, kernel.get(), 1, nullptr,
               &items, nullptr, 0, nullptr, nullptr, &command));
    return command;
  }

  cl_int finalize() const { return call("clFinalizeCommandBufferKHR", handle); }

  cl_int enqueue(cl_event awaited = nullptr) const {
    return call("clEnqueueCommandBufferKHR", 0, nullptr, handle, awaited != nullptr ? 1 : 0,
                awaited != nullptr ? &awaited : nullptr, nullptr);
  }

  void run() const {
    check(enqueue());
    check(clFinish(queue(1)));
  }

  cl_int update(const std::vector<const Config*>& configs) const {
    const std::vector<cl_uint> types(configs.size());
    return call("clUpdateMutableCommandsKHR", handle, static_cast<cl_uint>(configs.size()),
                types.data(), configs.data());
  }

  cl_command_buffer_khr handle = nullptr;
  cl_sync_point_khr last = 0;
};

Kernel adder() {
  return Program("kernel void add(global int* v, int n) { v[get_global_id(0)] += n; }")
      .kernel("add");
}

TEST(CommandBuffer, ReplaysItsCommandsInOrderWithTheArgumentsOfTheirRecording) {
  const Buffer<int> scratch(4);
  const Buffer<int> sums({1, 2, 3, 4});
  Commands commands;
  const int five = 5;
  const Kernel add = adder();
  check(commands.record("clCommandFillBufferKHR", scratch.get(), &five, sizeof five, size_t{0},
                        size_t{16}));
  commands.launch(add.set(scratch, 10), 4);
  check(commands.record("clCommandBarrierWithWaitListKHR"));
  check(commands.record("clCommandCopyBufferKHR", scratch.get(), sums.get(), size_t{0}, size_t{12},
                        size_t{4}));
  commands.launch(add.set(sums, 100), 4);
  check(commands.finalize());
  add.set(scratch, 0);

  commands.run();
  EXPECT_THAT(sums.read(), ElementsAre(101, 102, 103, 115));
  commands.run();
  EXPECT_THAT(sums.read(), ElementsAre(201, 202, 203, 115));
}

TEST(CommandBuffer, AnUpdateLeavesEarlierEnqueuesAsTheyWere) {
  const Buffer<int> values(4);
  Commands commands(CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
  cl_mutable_command_khr launch = commands.launch(adder().set(values, 1), 4);
  check(commands.finalize());
  const auto gate = create(clCreateUserEvent, context());
  check(commands.enqueue(gate));

  const int hundred = 100;
  const cl_mutable_dispatch_arg_khr argument{1, sizeof hundred, &hundred};
  const size_t one = 1;
  const size_t two = 2;
  const Config config{.command = launch,
                      .argumentCount = 1,
                      .arguments = &argument,
                      .offset = &one,
                      .global = &two};
  check(commands.update({&config}));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  commands.run();
  EXPECT_THAT(values.read(), ElementsAre(1, 101, 101, 1));
}

TEST(CommandBuffer, AFailedUpdateChangesNothing) {
  const Buffer<int> values(2);
  Commands commands(CL_COMMAND_BUFFER_MUTABLE_KHR);
  cl_mutable_command_khr launch = commands.launch(adder().set(values, 1), 2);
  check(commands.finalize());

  const int hundred = 100;
  const cl_mutable_dispatch_arg_khr right{1, sizeof hundred, &hundred};
  const cl_mutable_dispatch_arg_khr wrong{7, sizeof hundred, &hundred};
  const Config good{.command = launch, .argumentCount = 1, .arguments = &right};
  const Config bad{.command = launch, .argumentCount = 1, .arguments = &wrong};
  const Config flat{.command = launch, .dimensions = 2};
  const Config none;
  EXPECT_EQ(commands.update({&good, &bad}), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(commands.update({&good, &flat}), CL_INVALID_OPERATION);
  EXPECT_EQ(commands.update({&good, &none}), CL_INVALID_MUTABLE_COMMAND_KHR);
  EXPECT_EQ(commands.update({&good, nullptr}), CL_INVALID_VALUE);
  commands.run();
  EXPECT_THAT(values.read(), ElementsAre(1, 1));
}

TEST(CommandBuffer, ArgumentsMayComeAfterItIsFinalized) {
  const Buffer<int> values(1);
  const Kernel add = adder();
  add.setArgument(0, values);
  EXPECT_EQ(codeOf([&] { Commands().launch(add, 1); }), CL_INVALID_KERNEL_ARGS);

  Commands commands(CL_COMMAND_BUFFER_MUTABLE_KHR);
  const int three = 3;
  const cl_mutable_dispatch_arg_khr argument{1, sizeof three, &three};
  const Config config{
      .command = commands.launch(add, 1), .argumentCount = 1, .arguments = &argument};
  check(commands.finalize());
  EXPECT_EQ(commands.enqueue(), CL_INVALID_OPERATION);
  check(commands.update({&config}));
  commands.run();
  EXPECT_THAT(values.read(), ElementsAre(3));
}

TEST(CommandBuffer, KeepsToItsStates) {
  Commands commands;
  EXPECT_EQ(commands.enqueue(), CL_INVALID_OPERATION);
  commands.last = 9;
  EXPECT_EQ(commands.record("clCommandBarrierWithWaitListKHR"),
            CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
  commands.last = 0;

  check(commands.finalize());
  EXPECT_EQ(commands.finalize(), CL_INVALID_OPERATION);
  EXPECT_EQ(commands.record("clCommandBarrierWithWaitListKHR"), CL_INVALID_OPERATION);
  EXPECT_EQ(commands.update({}), CL_INVALID_OPERATION);
  EXPECT_EQ(call("clFinalizeCommandBufferKHR", queue()), CL_INVALID_COMMAND_BUFFER_KHR);
  EXPECT_NO_THROW(commands.run());
}

}  // namespace
}  // namespace heddle::test
