// Spreads heat over a plate whose rows are split among MPI ranks, each with its own driver. Rank 0
// then computes the whole plate alone, and the two results must be the same bit for bit.
#include <mpi.h>

#include <CL/opencl.hpp>
#include <cstdio>
#include <vector>

namespace {

constexpr int kWidth = 512;
constexpr int kHeight = 384;
constexpr int kSteps = 100;

// The first and last row of a strip belong to its neighbours, or to the edge of the plate.
constexpr const char* kSource = R"(
kernel void spread(global const float* in, global float* out, int width) {
  int x = get_global_id(0);
  int i = (get_global_id(1) + 1) * width + x;
  float west = x > 0 ? in[i - 1] : 0;
  float east = x < width - 1 ? in[i + 1] : 0;
  out[i] = in[i] + 0.2f * (west + east + in[i - width] + in[i + width] - 4 * in[i]);
})";

int firstRowOf(int rank, int ranks) {
  return rank * kHeight / ranks;
}

// The rows of the plate that fall to this rank, after all steps.
std::vector<float> simulate(MPI_Comm team) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(team, &rank);
  MPI_Comm_size(team, &ranks);
  const int first = firstRowOf(rank, ranks);
  const int rows = firstRowOf(rank + 1, ranks) - first;
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

  std::vector<float> strip((rows + 2) * kWidth);
  for (int i = 0; i < rows * kWidth; ++i) {
    strip[kWidth + i] = static_cast<float>(((first * kWidth) + i) % 97);
  }
  cl::Buffer current(strip.begin(), strip.end(), false);
  cl::Buffer next(strip.begin(), strip.end(), false);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int> spread(cl::Program(kSource, true), "spread");

  for (int step = 0; step < kSteps; ++step) {
    // On a CPU, mapping copies nothing: MPI reads and writes the buffer itself.
    auto* cells = static_cast<float*>(cl::enqueueMapBuffer(
        current, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, strip.size() * sizeof(float)));
    const auto pass = [&](int sentRow, int to, int receivedRow, int from) {
      MPI_Sendrecv(cells + (sentRow * kWidth), kWidth, MPI_FLOAT, to, 0,
                   cells + (receivedRow * kWidth), kWidth, MPI_FLOAT, from, 0, team,
                   MPI_STATUS_IGNORE);
    };
    pass(1, above, rows + 1, below);
    pass(rows, below, 0, above);
    cl::enqueueUnmapMemObject(current, cells);

    spread(cl::EnqueueArgs(cl::NDRange(kWidth, rows)), current, next, kWidth);
    std::swap(current, next);
  }

  cl::copy(current, strip.begin(), strip.end());
  return {strip.begin() + kWidth, strip.end() - kWidth};
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::printf("rank %d has %u compute units\n", rank,
              cl::Device::getDefault().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());

  const std::vector<float> strip = simulate(MPI_COMM_WORLD);
  std::vector<int> starts;
  std::vector<int> counts;
  for (int each = 0; each < ranks; ++each) {
    starts.push_back(firstRowOf(each, ranks) * kWidth);
    counts.push_back((firstRowOf(each + 1, ranks) * kWidth) - starts.back());
  }
  std::vector<float> plate(kWidth * kHeight);
  MPI_Gatherv(strip.data(), counts[rank], MPI_FLOAT, plate.data(), counts.data(), starts.data(),
              MPI_FLOAT, 0, MPI_COMM_WORLD);

  const bool isSame = rank != 0 || plate == simulate(MPI_COMM_SELF);
  if (rank == 0) std::printf("%d ranks %s one\n", ranks, isSame ? "agree with" : "differ from");
  MPI_Finalize();
  return isSame ? 0 : 1;
}
