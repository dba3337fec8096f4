// It has a program of its own, since DPC++ 2025.3 loses the writes to a device_global that shares
// an image with bfloat16 or with a specialization constant.
#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

experimental::device_global<int[4]> table;
experimental::device_global<int,
                            decltype(experimental::properties(experimental::device_image_scope))>
    counter;

int main() {
  constexpr int kCount = 1000;
  sycl::queue queue;
  int* out = sycl::malloc_shared<int>(kCount, queue);
  const int given[] = {4, 3, 2, 1};
  int count = 5;
  queue.copy(given, table).wait();
  queue.copy(&count, counter).wait();
  queue
      .parallel_for(
          kCount,
          [=](sycl::id<1> i) {
            out[i] = table[i % 4];
            ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                counter.get());
          })
      .wait();
  queue.copy(counter, &count).wait();

  int wrong = count != kCount + 5;
  for (int i = 0; i < kCount; ++i)
    wrong += out[i] != given[i % 4];
  sycl::free(out, queue);
  return wrong == 0 ? 0 : 1;
}
