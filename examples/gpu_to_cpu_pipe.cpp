// The GPU fills a pipe and the CPU drains it, in one context. Without a GPU one device does both.
#include <CL/opencl.hpp>
#include <cstdio>

namespace {

constexpr int kPackets = 256;

constexpr const char* kSource = R"(
  kernel void fill(write_only pipe float squares) {
    const float square = get_global_id(0) * get_global_id(0);
    write_pipe(squares, &square);
  }

  kernel void drain(read_only pipe float squares, global float* sum) {
    for (float square; read_pipe(squares, &square) == 0;) {
      *sum += square;
    }
  })";

}  // namespace

int main() try {
  // The CPU comes first.
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const std::vector<cl::Device> devices = context.getInfo<CL_CONTEXT_DEVICES>();
  cl::CommandQueue reader(context, devices.front());
  cl::CommandQueue writer(context, devices.back());

  const cl::Program program(context, kSource);
  program.build("-cl-std=CL3.0");
  cl::KernelFunctor<cl::Pipe> fill(program, "fill");
  cl::KernelFunctor<cl::Pipe, cl::Buffer> drain(program, "drain");

  const cl::Pipe squares(context, sizeof(float), kPackets);
  float sum = 0;
  const cl::Buffer result(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum);

  // The event orders the two kernels, and the pipe moves between them.
  const cl::Event filled = fill(cl::EnqueueArgs(writer, cl::NDRange(kPackets)), squares);
  drain(cl::EnqueueArgs(reader, filled, cl::NDRange(1)), squares, result);
  reader.enqueueReadBuffer(result, CL_TRUE, 0, sizeof sum, &sum);

  std::printf("%s sent squares to %s, which add up to %.0f\n",
              devices.back().getInfo<CL_DEVICE_NAME>().c_str(),
              devices.front().getInfo<CL_DEVICE_NAME>().c_str(), sum);
  constexpr int kSumOfSquares = (kPackets - 1) * kPackets * (2 * kPackets - 1) / 6;
  return sum == kSumOfSquares ? 0 : 1;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with error %d\n", error.what(), error.err());
  return 1;
}
