// Conversions to and from bfloat16.
#include <sycl/sycl.hpp>

int main() {
  using sycl::ext::oneapi::bfloat16;
  constexpr int kCount = 1000;
  sycl::queue queue;
  float* rounded = sycl::malloc_shared<float>(kCount, queue);
  queue.parallel_for(kCount, [=](sycl::id<1> i) { rounded[i] = bfloat16(static_cast<float>(i)); })
      .wait();

  int wrong = 0;
  for (int i = 0; i < kCount; ++i)
    wrong += rounded[i] != bfloat16(static_cast<float>(i));
  sycl::free(rounded, queue);
  return wrong == 0 ? 0 : 1;
}
