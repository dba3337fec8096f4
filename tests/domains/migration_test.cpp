// Memory objects move between two devices and the host as commands need them.
#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <span>

#include "api/helpers.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;

// Random commands on overlapping sub-buffers, each on either device, and the same on a vector.
class Model {
 public:
  Model(unsigned seed, cl_mem_flags flags) : random_(seed), host_(expected_) {
    whole_ = create(clCreateBuffer, context(), flags, kSize * sizeof(int), host_.data());
    views_.push_back({whole_, 0, kSize});
    for (int count = 0; count < 7; ++count) {
      const std::size_t start = below(kSize / kAlignment) * kAlignment;
      const std::size_t size = 1 + below(kSize - start);
      const cl_buffer_region region{start * sizeof(int), size * sizeof(int)};
      views_.push_back({create(clCreateSubBuffer, whole_, 0, CL_BUFFER_CREATE_TYPE_REGION, &region),
                        start, size});
    }
  }

  void step() {
    constexpr std::array kCommands{&Model::add,  &Model::add,     &Model::write,
                                   &Model::fill, &Model::copy,    &Model::writeRows,
                                   &Model::map,  &Model::migrate, &Model::read};
    // Only an event orders the commands of the two queues.
    const Owned<cl_event> earlier = marker(queue_);
    queue_ = queue(static_cast<int>(below(2)));
    marker(queue_, {earlier});
    (this->*kCommands[below(kCommands.size())])();
  }

  void readAll() { compare({views_.front(), 0, kSize}); }

 private:
  static constexpr std::size_t kSize = 2048;
  static constexpr std::size_t kAlignment = 128;

  // Positions and sizes count ints.
  struct View {
    Owned<cl_mem> buffer;
    std::size_t start, size;
  };

  struct Part {
    View view;
    std::size_t offset, size;

    std::size_t start() const { return view.start + offset; }
    bool overlaps(const Part& other) const {
      return start() < other.start() + other.size && other.start() < start() + size;
    }
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::span<int> modelOf(const Part& part) {
    return std::span(expected_).subspan(part.start(), part.size);
  }

  Part anyPart() {
    const View& view = views_[below(views_.size())];
    const std::size_t offset = below(view.size);
    return {view, offset, 1 + below(view.size - offset)};
  }

  // Two parts of one size that do not overlap.
  std::pair<Part, Part> twoParts() {
    while (true) {
      Part to = anyPart();
      Part from = anyPart();
      to.size = from.size = std::min(to.size, from.size);
      if (!to.overlaps(from)) return {to, from};
    }
  }

  void add() {
    const auto [to, from] = twoParts();
    program_.kernel("add")
        .set(to.view.buffer, static_cast<int>(to.offset), from.view.buffer,
             static_cast<int>(from.offset))
        .enqueue({.global = {to.size}}, queue_);
    std::ranges::transform(modelOf(to), modelOf(from), modelOf(to).begin(), std::bit_xor());
  }

  void write() {
    const Part part = anyPart();
    std::ranges::generate(modelOf(part), std::ref(random_));
    check(clEnqueueWriteBuffer(queue_, part.view.buffer, CL_TRUE, part.offset * sizeof(int),
                               part.size * sizeof(int), modelOf(part).data(), 0, nullptr, nullptr));
  }

  // Writes every other int.
  void writeRows() {
    const Part part = anyPart();
    const std::vector<int> values = iota((part.size + 1) / 2);
    const std::array<std::size_t, 3> origin{part.offset * sizeof(int), 0, 0};
    const std::array<std::size_t, 3> zero{};
    const std::array<std::size_t, 3> region{sizeof(int), values.size(), 1};
    check(clEnqueueWriteBufferRect(queue_, part.view.buffer, CL_TRUE, origin.data(), zero.data(),
                                   region.data(), 2 * sizeof(int), 0, 0, 0, values.data(), 0,
                                   nullptr, nullptr));
    for (std::size_t row = 0; row < values.size(); ++row) {
      modelOf(part)[2 * row] = values[row];
    }
  }

  void fill() {
    const Part part = anyPart();
    const auto value = static_cast<int>(random_());
    check(clEnqueueFillBuffer(queue_, part.view.buffer, &value, sizeof value,
                              part.offset * sizeof(int), part.size * sizeof(int), 0, nullptr,
                              nullptr));
    std::ranges::fill(modelOf(part), value);
  }

  void copy() {
    const auto [to, from] = twoParts();
    check(clEnqueueCopyBuffer(queue_, from.view.buffer, to.view.buffer, from.offset * sizeof(int),
                              to.offset * sizeof(int), to.size * sizeof(int), 0, nullptr, nullptr));
    std::ranges::copy(modelOf(from), modelOf(to).begin());
  }

  void map() {
    constexpr std::array<cl_map_flags, 3> kFlags{CL_MAP_READ, CL_MAP_WRITE,
                                                 CL_MAP_WRITE_INVALIDATE_REGION};
    const cl_map_flags flags = kFlags[below(kFlags.size())];
    const Part part = anyPart();
    void* pointer =
        clEnqueueMapBuffer(queue_, part.view.buffer, CL_TRUE, flags, part.offset * sizeof(int),
                           part.size * sizeof(int), 0, nullptr, nullptr, nullptr);
    ASSERT_NE(pointer, nullptr);
    const std::span mapped(static_cast<int*>(pointer), part.size);

    if (flags == CL_MAP_WRITE_INVALIDATE_REGION) std::ranges::copy(modelOf(part), mapped.begin());
    EXPECT_TRUE(std::ranges::equal(mapped, modelOf(part)));
    if (flags != CL_MAP_READ) mapped.back() = ++modelOf(part).back();
    check(clEnqueueUnmapMemObject(queue_, part.view.buffer, pointer, 0, nullptr, nullptr));
  }

  void migrate() {
    cl_mem buffer = anyPart().view.buffer;
    check(clEnqueueMigrateMemObjects(queue_, 1, &buffer, below(2) * CL_MIGRATE_MEM_OBJECT_HOST, 0,
                                     nullptr, nullptr));
  }

  void read() { compare(anyPart()); }

  void compare(const Part& part) {
    std::vector<int> values(part.size);
    check(clEnqueueReadBuffer(queue_, part.view.buffer, CL_TRUE, part.offset * sizeof(int),
                              part.size * sizeof(int), values.data(), 0, nullptr, nullptr));
    EXPECT_TRUE(std::ranges::equal(values, modelOf(part)));
  }

  std::minstd_rand random_;
  std::vector<int> expected_ = iota(kSize);
  std::vector<int> host_;
  Program program_{R"(kernel void add(global int* to, int at, global int* from, int offset) {
    to[at + get_global_id(0)] ^= from[offset + get_global_id(0)];
  })"};
  Owned<cl_mem> whole_;
  std::vector<View> views_;
  cl_command_queue queue_ = queue();
};

TEST(Migration, RandomCommandsOnOverlappingSubBuffersAgreeWithAModel) {
  for (unsigned seed = 1; seed <= 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Model model(seed, seed % 2 != 0 ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR);
    for (int step = 0; step < 300; ++step) {
      model.step();
    }
    model.readAll();
  }
}

TEST(Migration, TwoDevicesWriteTheHalvesOfABufferAtOnce) {
  constexpr std::size_t kHalf = 1 << 16;
  const Buffer<int> whole(2 * kHalf);
  const Program program(affineSource(3));
  for (const std::size_t side : {0, 1}) {
    const cl_buffer_region region{side * kHalf * sizeof(int), kHalf * sizeof(int)};
    const auto half = create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    program.kernel("k").set(half).enqueue({.global = {kHalf}}, queue(static_cast<int>(side)));
  }
  check(clFinish(queue(1)));

  std::vector<int> expected = affineValues(3, kHalf);
  const std::vector<int> half = expected;
  expected.insert(expected.end(), half.begin(), half.end());
  EXPECT_EQ(whole.read(), expected);
}

TEST(Migration, AWriteThroughACastAwayConstMoves) {
  const Buffer<int> values({1, 2});
  const Program program(R"(
    void bump(global int* p) { ++*p; }
    kernel void k(const global int* v) { bump((global int*)v + get_global_id(0)); })");
  for (int turn = 0; turn < 4; ++turn) {
    program.run("k", {.global = {2}}, values);
  }
  EXPECT_THAT(values.read(), ElementsAre(5, 6));
}

TEST(Migration, AnImageAndItsBufferShareTheirContent) {
  const Buffer<int> pixels(4);
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc description{
      .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 4, .buffer = pixels};
  const auto image = create(clCreateImage, context(), 0, &format, &description, nullptr);
  const Program program(R"(
    kernel void paint(write_only image1d_buffer_t image) {
      write_imagei(image, get_global_id(0), get_global_id(0) + 1);
    }
    kernel void twice(global int* v) { v[get_global_id(0)] *= 2; }
    kernel void look(read_only image1d_buffer_t image, global int* out) {
      out[get_global_id(0)] = read_imagei(image, (int)get_global_id(0)).x;
    })");

  const Buffer<int> seen(4);
  program.run("paint", {.global = {4}}, image);
  program.run("twice", {.global = {4}}, pixels);
  program.run("look", {.global = {4}}, image, seen);
  EXPECT_THAT(seen.read(), ElementsAre(2, 4, 6, 8));
}

TEST(Migration, APipeCarriesEveryPacketInEachDirection) {
  const auto pipe = create(clCreatePipe, context(), 0, sizeof(float), 256, nullptr);
  const Program program(R"(
    kernel void fill(write_only pipe float out) {
      const float packet = get_global_id(0);
      write_pipe(out, &packet);
    }
    kernel void drain(read_only pipe float in, global int* seen) {
      float packet;
      if (read_pipe(in, &packet) == 0) atomic_inc(&seen[(int)packet]);
    })",
                        "-cl-std=CL3.0");

  for (const int side : {0, 1}) {
    const Buffer<int> seen(256);
    const auto filled = program.kernel("fill").set(pipe).enqueue({.global = {256}}, queue(side));
    waitFor(program.kernel("drain")
                .set(pipe, seen)
                .enqueue({.global = {256}}, queue(1 - side), {filled}));
    EXPECT_EQ(seen.read(), std::vector(256, 1)) << side;
  }
}

}  // namespace
}  // namespace heddle::test
