// One kernel sends the primes that it finds through a pipe, and another adds them up.
#include <CL/opencl.hpp>
#include <cstdio>

namespace {

constexpr int kLimit = 100'000;
constexpr cl_ulong kSumOfPrimes = 454'396'537;

constexpr const char* kSource = R"(
  kernel void find(write_only pipe int primes) {
    int n = get_global_id(0);
    bool isPrime = n >= 2;
    for (int divisor = 2; isPrime && divisor * divisor <= n; ++divisor) {
      isPrime = n % divisor != 0;
    }
    if (isPrime) write_pipe(primes, &n);
  }

  kernel void add(read_only pipe int primes, global ulong* total) {
    ulong sum = 0;
    for (int prime; read_pipe(primes, &prime) == 0;) {
      sum += prime;
    }
    atom_add(total, sum);
  })";

}  // namespace

int main() try {
  const cl::Program program(kSource);
  program.build("-cl-std=CL3.0");
  cl::KernelFunctor<cl::Pipe> find(program, "find");
  cl::KernelFunctor<cl::Pipe, cl::Buffer> add(program, "add");

  const cl::Pipe primes(sizeof(int), kLimit);
  cl_ulong sum = 0;
  const cl::Buffer total(CL_MEM_COPY_HOST_PTR, sizeof sum, &sum);

  find(cl::EnqueueArgs(cl::NDRange(kLimit)), primes);
  add(cl::EnqueueArgs(cl::NDRange(256)), primes, total);
  cl::copy(total, &sum, &sum + 1);

  std::printf("The primes below %d add up to %lu\n", kLimit, sum);
  return sum == kSumOfPrimes ? 0 : 1;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with error %d\n", error.what(), error.err());
  return 1;
}
