// SYCL's features, each checked against the host. `scripts/clients sycl` builds this with DPC++.
#include <cassert>
#include <cstdio>
#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

// DPC++ needs the type of a specialization constant to have linkage.
struct Offsets {
  float first;
  char second;
};

namespace {

namespace experimental = sycl::ext::oneapi::experimental;

constexpr int kCount = 1000;
constexpr int kGroup = 50;

constexpr sycl::specialization_id<int> kFactor(3);

constexpr sycl::specialization_id<Offsets> kOffsets(Offsets{1, 2});

template <typename T>
class Shared {
 public:
  explicit Shared(sycl::queue& queue) : queue_(queue), data(sycl::malloc_shared<T>(kCount, queue)) {
    std::iota(data, data + kCount, 0);
  }
  Shared(const Shared&) = delete;
  ~Shared() { sycl::free(data, queue_); }

  bool holds(auto expected) const {
    queue_.wait_and_throw();
    for (int i = 0; i < kCount; ++i) {
      if (data[i] != static_cast<T>(expected(i))) return false;
    }
    return true;
  }

 private:
  sycl::queue& queue_;

 public:
  T* const data;
};

bool usm(sycl::queue& queue) {
  const Shared<int> values(queue);
  int* device = sycl::malloc_device<int>(kCount, queue);
  queue.fill(device, 5, kCount);
  queue.parallel_for(kCount, [=, from = values.data](sycl::id<1> i) { device[i] += from[i]; });
  queue.copy(device, values.data, kCount).wait();
  sycl::free(device, queue);
  return values.holds([](int i) { return i + 5; });
}

bool buffers(sycl::queue& queue) {
  sycl::buffer<int, 2> grid({37, 53});
  queue.submit([&](sycl::handler& commands) {
    const sycl::accessor cells(grid, commands, sycl::write_only, sycl::no_init);
    commands.parallel_for(grid.get_range(),
                          [=](sycl::item<2> at) { cells[at] = at[0] * 100 + at[1]; });
  });
  const sycl::host_accessor cells(grid, sycl::read_only);
  return cells[0][0] == 0 && cells[5][7] == 507 && cells[36][52] == 3652;
}

bool reductions(sycl::queue& queue) {
  const Shared<double> values(queue);
  const Shared<double> results(queue);
  queue.parallel_for(sycl::range<1>(kCount), sycl::reduction(results.data, sycl::plus<>()),
                     sycl::reduction(results.data + 1, sycl::maximum<>()),
                     [from = values.data](sycl::id<1> i, auto& sum, auto& most) {
                       sum += from[i];
                       most.combine(from[i]);
                     });
  return results.holds([](int i) { return i == 0 ? 499500 : i == 1 ? 999 : i; });
}

bool groupAlgorithms(sycl::queue& queue) {
  const Shared<int> values(queue);
  queue.parallel_for(sycl::nd_range<1>(kCount, kGroup), [out = values.data](sycl::nd_item<1> item) {
    const auto group = item.get_group();
    const int own = static_cast<int>(item.get_local_id(0));
    const int before = sycl::exclusive_scan_over_group(group, own, sycl::plus<>());
    const int bits = sycl::reduce_over_group(group, 1 << own % 5, sycl::bit_or<>());
    const auto least =
        sycl::reduce_over_group(group, static_cast<char>(own - 9), sycl::minimum<>());
    const int next =
        sycl::select_from_group(item.get_sub_group(), own, item.get_sub_group().get_local_id());
    out[item.get_global_id(0)] = before + bits + least + next +
                                 sycl::group_broadcast(group, own, 7) +
                                 sycl::any_of_group(group, own == 3);
  });
  return values.holds([](int i) { return (i % kGroup * (i % kGroup + 1) / 2) + 31 - 9 + 7 + 1; });
}

bool localMemory(sycl::queue& queue) {
  const Shared<int> values(queue);
  queue.submit([&](sycl::handler& commands) {
    const sycl::local_accessor<int> tile(kGroup, commands);
    commands.parallel_for(sycl::nd_range<1>(kCount, kGroup),
                          [=, data = values.data](sycl::nd_item<1> item) {
                            tile[item.get_local_id(0)] = data[item.get_global_id(0)];
                            sycl::group_barrier(item.get_group());
                            data[item.get_global_id(0)] = tile[kGroup - 1 - item.get_local_id(0)];
                          });
  });
  return values.holds([](int i) { return (i / kGroup * kGroup) + kGroup - 1 - (i % kGroup); });
}

bool hierarchicalKernels(sycl::queue& queue) {
  const Shared<int> values(queue);
  queue.submit([&](sycl::handler& commands) {
    commands.parallel_for_work_group(sycl::range<1>(kCount / kGroup), sycl::range<1>(kGroup),
                                     [out = values.data](sycl::group<1> group) {
                                       const int shared =
                                           static_cast<int>(group.get_group_id(0)) * 2;
                                       group.parallel_for_work_item([&](sycl::h_item<1> item) {
                                         out[item.get_global_id(0)] = shared;
                                       });
                                     });
  });
  return values.holds([](int i) { return i / kGroup * 2; });
}

bool atomics(sycl::queue& queue) {
  using Atomic = sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  const Shared<float> values(queue);
  queue.parallel_for(kCount, [sums = values.data](sycl::id<1> i) {
    Atomic(sums[0]) += 1;
    Atomic(sums[1]).fetch_max(static_cast<float>(i));
  });
  return values.holds([](int i) { return i == 0 ? kCount : i == 1 ? kCount - 1 : i; });
}

bool specializationConstants(sycl::queue& queue) {
  const Shared<int> values(queue);
  queue.submit([&](sycl::handler& commands) {
    commands.set_specialization_constant<kOffsets>({10, 20});
    commands.parallel_for(kCount,
                          [data = values.data](sycl::item<1> i, sycl::kernel_handler kernel) {
                            const Offsets offsets = kernel.get_specialization_constant<kOffsets>();
                            data[i] = data[i] * kernel.get_specialization_constant<kFactor>() +
                                      offsets.first + offsets.second;
                          });
  });
  return values.holds([](int i) { return (i * 3) + 30; });
}

// The script checks what these two print.
bool stream(sycl::queue& queue) {
  queue.submit([](sycl::handler& commands) {
    sycl::stream out(1024, 256, commands);
    commands.single_task([=] {
      out << "streamed " << 42 << ' ' << 1.5F << sycl::endl;
      experimental::printf("printed %d %s\n", 43, "text");
    });
  });
  queue.wait_and_throw();
  return true;
}

bool failedAssertion(sycl::queue& queue) {
  try {
    queue.parallel_for(kCount, [](sycl::id<1> i) { assert(i != 77); }).wait_and_throw();
  } catch (const sycl::exception&) {
    return true;
  }
  return false;
}

}  // namespace

int main() {
  sycl::queue queue(sycl::property::queue::in_order{});
  bool allPass = true;
  for (const auto& [name, passes] : std::vector<std::pair<const char*, bool (*)(sycl::queue&)>>{
           {"USM", usm},
           {"buffers", buffers},
           {"reductions", reductions},
           {"group algorithms", groupAlgorithms},
           {"local memory", localMemory},
           {"hierarchical kernels", hierarchicalKernels},
           {"atomics", atomics},
           {"specialization constants", specializationConstants},
           {"stream", stream},
           {"assert", failedAssertion},
       }) {
    const bool hasPassed = passes(queue);
    std::printf("%s: %s\n", name, hasPassed ? "passes" : "FAILS");
    allPass &= hasPassed;
  }
  return allPass ? 0 : 1;
}
