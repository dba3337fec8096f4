// Sorts with one launch from the host: each kernel splits its part and enqueues the two halves.
#include <CL/opencl.hpp>
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

namespace {

constexpr int kCount = 200'000;

constexpr const char* kSource = R"(
  void sort(global int* values, int first, int last) {
    int pivot = values[first + (last - first) / 2];
    int low = first, high = last;
    while (low <= high) {
      while (values[low] < pivot) ++low;
      while (values[high] > pivot) --high;
      if (low > high) break;
      int moved = values[low];
      values[low++] = values[high];
      values[high--] = moved;
    }

    queue_t queue = get_default_queue();
    if (first < high) {
      enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1),
                     ^{ sort(values, first, high); });
    }
    if (low < last) {
      enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1),
                     ^{ sort(values, low, last); });
    }
  }

  kernel void quicksort(global int* values, int count) {
    sort(values, 0, count - 1);
  })";

}  // namespace

int main() try {
  const cl::DeviceCommandQueue onDevice = cl::DeviceCommandQueue::makeDefault();
  const cl::Program program(kSource);
  program.build("-cl-std=CL3.0");
  cl::KernelFunctor<cl::Buffer, int> quicksort(program, "quicksort");

  std::vector<int> values(kCount);
  std::ranges::generate(values, std::minstd_rand(std::random_device()()));
  const cl::Buffer buffer(values.begin(), values.end(), false);

  // The command ends when all of its descendants have.
  quicksort(cl::EnqueueArgs(cl::NDRange(1)), buffer, kCount);
  std::vector<int> sorted(kCount);
  cl::copy(buffer, sorted.begin(), sorted.end());

  std::ranges::sort(values);
  std::printf("%d numbers, %s\n", kCount,
              sorted == values ? "sorted on the device" : "WRONG RESULT");
  return sorted == values ? 0 : 1;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with error %d\n", error.what(), error.err());
  return 1;
}
