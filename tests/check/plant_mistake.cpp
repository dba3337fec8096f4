// plant-mistake NAME: an application with one mistake, which it does not notice. Most of them work
// on a CPU, and only a GPU would punish them.
#include <cstdio>
#include <functional>
#include <map>

#include "support/opencl.h"

namespace heddle::test {
namespace {

const Range kGroup{.global = {64}, .local = {64}};
constexpr const char* kIncrement = "kernel void k(global int* v) { ++v[get_global_id(0)]; }";

Owned<cl_mem> newBuffer(std::size_t count) {
  return create(clCreateBuffer, context(), 0, count * sizeof(int), nullptr);
}

void map(cl_mem buffer, cl_map_flags flags) {
  clEnqueueMapBuffer(queue(), buffer, CL_TRUE, flags, 0, sizeof(int), 0, nullptr, nullptr, nullptr);
}

const std::map<std::string, std::function<void()>> kMistakes{
    {"none",
     [] {
       const auto buffer = newBuffer(64);
       Program("kernel void k(global int* v) { v[get_global_id(0)] = 1; }")
           .run("k", kGroup, buffer);
       Program(kIncrement).run("k", kGroup, buffer);
     }},
    {"histogram-not-cleared",
     [] {
       Program("kernel void k(global int* bins) { atomic_inc(bins + get_global_id(0) % 4); }")
           .run("k", kGroup, newBuffer(4));
     }},
    {"half-uploaded",
     [] {
       const auto buffer = newBuffer(64);
       const std::vector<int> values(64);
       clEnqueueWriteBuffer(queue(), buffer, CL_TRUE, 0, 128, values.data(), 0, nullptr, nullptr);
       Program(kIncrement).run("k", kGroup, buffer);
     }},
    {"not-unmapped",
     [] {
       const Buffer<int> buffer(64);
       map(buffer, CL_MAP_WRITE);
       Program(kIncrement).run("k", kGroup, buffer);
     }},
    {"mapped-once-to-watch",
     [] {
       const Buffer<int> buffer(64);
       map(buffer, CL_MAP_READ);
       Program(kIncrement).run("k", kGroup, buffer);
     }},
    {"large-group",
     [] { Program(kIncrement).run("k", {.global = {2048}, .local = {2048}}, Buffer<int>(2048)); }},
    {"deep-group",
     [] {
       Program("kernel void k(void) {}").run("k", {.global = {1, 1, 128}, .local = {1, 1, 128}});
     }},
    {"much-local-memory",
     [] {
       Program("kernel void k(local int* v) { v[get_local_id(0)] = 0; }")
           .run("k", kGroup, Local{64 << 10});
     }},
    {"large-constant-buffer",
     [] {
       Program(
           "kernel void k(constant int* table, global int* v) { v[get_global_id(0)] = *table; }")
           .run("k", kGroup, Buffer<int>(1 << 15), Buffer<int>(64));
     }},
    {"heap-pointer",
     [] {
       std::vector<int> values(64);
       const Kernel kernel = Program(kIncrement).kernel("k");
       clSetKernelArgSVMPointer(kernel, 0, values.data());
       kernel.run(kGroup);
     }},
    {"heap-pointer-in-a-buffer",
     [] {
       std::vector<int> values(64);
       Program("kernel void k(global ulong* p) { ((global int*)*p)[get_global_id(0)] = 1; }")
           .run("k", kGroup, Buffer<cl_ulong>({reinterpret_cast<cl_ulong>(values.data())}));
     }},
    {"small-sub-groups",
     [] {
       Program(
           R"(kernel void k(global int* v) { v[get_group_id(0) * 16 + get_sub_group_local_id()] = 1; })",
           "-cl-std=CL3.0")
           .run("k", kGroup, Buffer<int>(16));
     }},

    // Heddle lets these pass on any device.
    {"mapped-twice",
     [] {
       const Buffer<int> buffer(1);
       map(buffer, CL_MAP_WRITE);
       map(buffer, CL_MAP_WRITE);
     }},
    {"other-context",
     [] {
       const auto other =
           create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
       Program(kIncrement).kernel("k").set(create(clCreateBuffer, other, 0, 256, nullptr));
     }},
    {"no-argument-info",
     [] {
       info<std::string>(clGetKernelArgInfo, Program(kIncrement).kernel("k"), 0,
                         CL_KERNEL_ARG_NAME);
     }},
    {"above-the-kernels-size",
     [] {
       const Kernel kernel = Program(R"(kernel void k(global int* v) {
         volatile int own[8192];
         own[*v] = 1;
         barrier(CLK_GLOBAL_MEM_FENCE);
         v[1] = own[*v];
       })")
                                 .kernel("k");
       const auto size =
           2 * info<size_t>(clGetKernelWorkGroupInfo, kernel, device(), CL_KERNEL_WORK_GROUP_SIZE);
       kernel.set(Buffer<int>(2)).enqueue({.global = {0}, .local = {size}});
     }},
};

}  // namespace
}  // namespace heddle::test

int main(int count, char** arguments) {
  if (count != 2) return 2;
  try {
    heddle::test::kMistakes.at(arguments[1])();
  } catch (const heddle::test::Error& error) {
    std::puts(error.what());
  }
}
