// Builds and runs kernels through the system's loader. Every failure is an exception.
//
//   const Program program("kernel void twice(global int* v) { v[get_global_id(0)] *= 2; }");
//   const Buffer<int> values({1, 2, 3});
//   program.run("twice", {.global = {3}}, values);
//   EXPECT_EQ(values.read(), (std::vector{2, 4, 6}));
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace heddle::test {

class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& details);

  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

// The exception carries what the driver last told the context's callback.
void check(cl_int code);
std::string lastMessage();

void release(cl_device_id device);
void release(cl_context context);
void release(cl_command_queue queue);
void release(cl_event event);
void release(cl_mem memory);
void release(cl_sampler sampler);
void release(cl_program program);
void release(cl_kernel kernel);

// Holds one reference, which its copies share, and converts to the handle.
template <typename Handle>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle, [](Handle held) { release(held); }) {}

  Handle get() const { return handle_.get(); }
  operator Handle() const { return get(); }

 private:
  std::shared_ptr<std::remove_pointer_t<Handle>> handle_;
};

// Calls a clCreate* function with all of its arguments but the last.
template <typename Function, typename... Arguments>
auto create(Function function, const Arguments&... arguments) {
  cl_int code = CL_SUCCESS;
  const auto handle = function(arguments..., &code);
  check(code);
  return Owned(handle);
}

// Call a clGet*Info function with all of its arguments but the last three.
template <typename T, typename Function, typename... Arguments>
std::vector<T> infoList(Function function, const Arguments&... arguments) {
  std::size_t size = 0;
  check(function(arguments..., 0, nullptr, &size));
  std::vector<T> values(size / sizeof(T));
  check(function(arguments..., size, values.data(), nullptr));
  return values;
}

template <typename T, typename Function, typename... Arguments>
T info(Function function, const Arguments&... arguments) {
  if constexpr (std::is_same_v<T, std::string>) {
    return infoList<char>(function, arguments...).data();
  } else {
    T value{};
    check(function(arguments..., sizeof(T), &value, nullptr));
    return value;
  }
}

// What all tests of a process share. With HEDDLE_TEST_MODE=two-devices, sides 0 and 1 are two
// sub-devices in the one context, and with two-roots the platform's first two devices. Otherwise
// they are two queues of the root device, which with HEDDLE_TEST_MODE=gpu is the first GPU.
cl_platform_id platform();
cl_device_id rootDevice();
cl_context context();
cl_device_id device(int side = 0);
cl_command_queue queue(int side = 0);
bool offers(const std::string& extension);
bool isGpu(int side = 0);

template <typename T>
class Buffer : public Owned<cl_mem> {
 public:
  explicit Buffer(const std::vector<T>& values)
      : Owned(create(clCreateBuffer, context(), CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T),
                     const_cast<T*>(values.data()))),
        size_(values.size()) {}

  Buffer(std::initializer_list<T> values) : Buffer(std::vector<T>(values)) {}
  explicit Buffer(std::size_t size, const T& value = T()) : Buffer(std::vector<T>(size, value)) {}

  std::size_t size() const { return size_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    check(clEnqueueReadBuffer(queue(), get(), CL_TRUE, 0, size_ * sizeof(T), values.data(), 0,
                              nullptr, nullptr));
    return values;
  }

 private:
  std::size_t size_;
};

// An argument that is that many bytes of local memory.
struct Local {
  std::size_t size;
};

// An empty `local` or `offset` is passed as NULL.
struct Range {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  std::vector<std::size_t> offset;
};

class Kernel : public Owned<cl_kernel> {
 public:
  Kernel(cl_program program, const std::string& name)
      : Owned(create(clCreateKernel, program, name.c_str())) {}

  // Each argument is an Owned object such as a Buffer, a Local, or a value.
  template <typename... Arguments>
  const Kernel& set(const Arguments&... arguments) const {
    [[maybe_unused]] cl_uint index = 0;
    (setArgument(index++, arguments), ...);
    return *this;
  }

  template <typename Argument>
  void setArgument(cl_uint index, const Argument& argument) const {
    if constexpr (std::is_same_v<Argument, Local>) {
      check(clSetKernelArg(get(), index, argument.size, nullptr));
    } else if constexpr (requires { release(argument.get()); }) {
      setArgument(index, argument.get());
    } else {
      check(clSetKernelArg(get(), index, sizeof(Argument), &argument));
    }
  }

  Owned<cl_event> enqueue(const Range& range, cl_command_queue target = queue(),
                          const std::vector<cl_event>& waitList = {}) const;

  // Waits for the launch. Successive runs take turns on the two sides.
  void run(const Range& range) const;
};

class Program : public Owned<cl_program> {
 public:
  // Builds the source, or throws with the log. HEDDLE_TEST_MODE=binary has another process build
  // it and loads that binary; HEDDLE_TEST_MODE=cache has another process put it in the cache first.
  explicit Program(const std::string& source, const std::string& options = "");

  // Builds a program that was created in some other way.
  explicit Program(const Owned<cl_program>& created, const std::string& options = "");

  std::string log() const;
  std::string binary() const;
  Kernel kernel(const std::string& name) const { return {get(), name}; }

  template <typename... Arguments>
  void run(const std::string& name, const Range& range, const Arguments&... arguments) const {
    kernel(name).set(arguments...).run(range);
  }
};

// Not yet built.
Owned<cl_program> programFromSource(const std::string& source);
Owned<cl_program> programFromBinary(const std::string& binary);

}  // namespace heddle::test
