#include <gmock/gmock.h>

#include <numeric>

#include "support/opencl.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;

// Each kernel leaves -1 in `seen` for a packet that it could not move.
const Program& program() {
  static const Program& built = *new Program(R"(
    #define ITEM int i = get_global_id(0); int packet = -1
    kernel void write_item(write_only pipe int p, global int* seen) {
      ITEM; packet = i;
      seen[i] = write_pipe(p, &packet) == 0 ? i : -1;
    }
    kernel void read_item(read_only pipe int p, global int* seen) {
      ITEM; read_pipe(p, &packet);
      seen[i] = packet;
    }
    kernel void write_some(write_only pipe int p) {
      ITEM;
      if (i % 3 == 1) write_pipe(p, &i);
    }

    #define RESERVING(name, scope, count, index)                            \
      kernel void write_##name(write_only pipe int p, global int* seen) {   \
        ITEM;                                                               \
        reserve_id_t id = scope##reserve_write_pipe(p, count);              \
        if (is_valid_reserve_id(id)) {                                      \
          if (write_pipe(p, id, index, &i) == 0) packet = i;                \
          scope##commit_write_pipe(p, id);                                  \
        }                                                                   \
        seen[i] = packet;                                                   \
      }                                                                     \
      kernel void read_##name(read_only pipe int p, global int* seen) {     \
        ITEM;                                                               \
        reserve_id_t id = scope##reserve_read_pipe(p, count);               \
        if (is_valid_reserve_id(id)) {                                      \
          read_pipe(p, id, index, &packet);                                 \
          scope##commit_read_pipe(p, id);                                   \
        }                                                                   \
        seen[i] = packet;                                                   \
      }
    RESERVING(reserved, , 1, 0)
    RESERVING(sub_group, sub_group_, get_sub_group_size(), get_sub_group_local_id())
    RESERVING(group, work_group_, get_local_size(0), get_local_id(0))

    typedef struct { char tag; double3 place; } Record;
    kernel void write_runs(write_only pipe Record p) {
      int length = get_global_id(0) % 5 + 1;
      reserve_id_t id = reserve_write_pipe(p, length);
      for (int n = length - 1; n >= 0; --n) {
        Record record = {length, (double3)(n)};
        write_pipe(p, id, n, &record);
      }
      commit_write_pipe(p, id);
    }
    kernel void read_runs(read_only pipe Record p, global int* out) {
      for (Record record; read_pipe(p, &record) == 0;) *out++ = record.tag * 10 + record.place.z;
    }

    kernel void inspect(read_only pipe int p, global int* out) {
      out[0] = get_pipe_num_packets(p);
      out[1] = get_pipe_max_packets(p);
      out[2] = is_valid_reserve_id(CLK_NULL_RESERVE_ID);
      out[3] = is_valid_reserve_id(reserve_read_pipe(p, out[0] + 1));
    })",
                                             "-cl-std=CL2.0");
  return built;
}

Owned<cl_mem> makePipe(cl_uint capacity, cl_uint packetSize = sizeof(int)) {
  return create(clCreatePipe, context(), 0, packetSize, capacity, nullptr);
}

std::vector<int> moved(const Buffer<int>& seen) {
  std::vector<int> packets = seen.read();
  std::erase(packets, -1);
  std::ranges::sort(packets);
  return packets;
}

std::vector<int> move(const std::string& kernel, const Owned<cl_mem>& pipe, std::size_t items) {
  const Buffer<int> seen(items);
  program().run(kernel, {.global = {items}, .local = {50}}, pipe, seen);
  return moved(seen);
}

class PipeFunctions : public testing::TestWithParam<std::string> {};

TEST_P(PipeFunctions, CarryEveryPacketAroundTheRing) {
  std::vector<int> all(1000);
  std::iota(all.begin(), all.end(), 0);
  const auto pipe = makePipe(1013);
  for (int lap = 0; lap < 4; ++lap) {
    EXPECT_EQ(move("write_" + GetParam(), pipe, all.size()), all);
    EXPECT_EQ(move("read_" + GetParam(), pipe, all.size()), all);
  }
}

TEST_P(PipeFunctions, FailWhenFullOrEmpty) {
  const auto pipe = makePipe(150);
  EXPECT_THAT(move("read_" + GetParam(), pipe, 100), testing::IsEmpty());

  const std::vector<int> written = move("write_" + GetParam(), pipe, 400);
  EXPECT_LE(written.size(), 150);
  EXPECT_GT(written.size(), GetParam() == "sub_group" ? 100 : 149);
  EXPECT_EQ(move("read_item", pipe, 400), written);
}

TEST_P(PipeFunctions, LoseNothingWhileBothEndsAreBusy) {
  constexpr std::size_t kItems = 20'000;
  const auto pipe = makePipe(777);
  const Buffer<int> written(kItems);
  const Buffer<int> read(kItems);
  const Range range{.global = {kItems}, .local = {50}};
  // Devices with memories of their own cannot both use an object at once.
  const bool sharesMemory = std::ranges::all_of(std::array{0, 1}, [](int side) {
    return info<cl_bool>(clGetDeviceInfo, device(side), CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  });
  const auto other = create(clCreateCommandQueue, context(), device(sharesMemory ? 1 : 0), 0);
  const auto gate = create(clCreateUserEvent, context());
  program().kernel("write_" + GetParam()).set(pipe, written).enqueue(range, queue(0), {gate});
  program().kernel("read_" + GetParam()).set(pipe, read).enqueue(range, other, {gate});
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue(0)));
  check(clFinish(other));

  std::vector<int> arrived;
  std::ranges::merge(moved(read), move("read_item", pipe, 800), std::back_inserter(arrived));
  EXPECT_EQ(arrived, moved(written));
}

INSTANTIATE_TEST_SUITE_P(, PipeFunctions, testing::Values("item", "reserved", "sub_group", "group"),
                         [](const auto& test) { return test.param; });

TEST(Pipe, TakesPacketsFromActiveLanesOnly) {
  const auto pipe = makePipe(64);
  program().run("write_some", {.global = {20}}, pipe);

  const Buffer<int> facts(4);
  program().run("inspect", {.global = {1}}, pipe, facts);
  EXPECT_THAT(facts.read(), ElementsAre(7, 64, 0, 0));
  EXPECT_THAT(move("read_item", pipe, 50), ElementsAre(1, 4, 7, 10, 13, 16, 19));
}

TEST(Pipe, KeepsAReservationTogetherAndInOrder) {
  const auto pipe = makePipe(300, 64);
  program().run("write_runs", {.global = {100}}, pipe);
  const Buffer<int> records(300);
  program().run("read_runs", {.global = {1}}, pipe, records);

  const std::vector<int> codes = records.read();
  for (std::size_t start = 0; start < codes.size(); start += codes[start] / 10) {
    const int length = codes[start] / 10;
    ASSERT_GT(length, 0);
    for (int index = 0; index < length; ++index) {
      EXPECT_EQ(codes.at(start + index), length * 10 + index);
    }
  }
}

TEST(Pipe, RefusesPacketsLargerThanItsOwn) {
  EXPECT_THAT(move("write_item", makePipe(100, 1), 100), testing::IsEmpty());
}

TEST(Pipe, AnswersQueries) {
  const auto pipe = makePipe(9, 12);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE), 12);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS), 9);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, pipe, CL_MEM_TYPE), CL_MEM_OBJECT_PIPE);
}

TEST(Pipe, RefusesBadInput) {
  const auto codeFor = [](cl_mem_flags flags, cl_uint packetSize, cl_uint capacity) {
    cl_int code = 0;
    EXPECT_EQ(clCreatePipe(context(), flags, packetSize, capacity, nullptr, &code), nullptr);
    return code;
  };
  EXPECT_EQ(codeFor(CL_MEM_READ_ONLY, 4, 4), CL_INVALID_VALUE);
  EXPECT_EQ(codeFor(0, 0, 4), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(codeFor(0, 4, 0), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(codeFor(0, 1 << 30, 4), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(codeFor(0, 1 << 16, ~0U), CL_MEM_OBJECT_ALLOCATION_FAILURE);

  const Buffer<int> buffer(1);
  const auto pipe = makePipe(1);
  const Kernel kernel = program().kernel("read_item");
  const std::array handles{buffer.get(), pipe.get()};
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), &handles[0]), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof(cl_mem), &handles[1]), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clGetPipeInfo(buffer, CL_PIPE_MAX_PACKETS, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST(Pipes, LoseNoPacketOfWorkItemsThatRetriesHaveParted) {
  const Program program(R"(
    void retry(volatile global int* count) {
      for (int old = 0, seen; (seen = atomic_cmpxchg(count, old, old + 1)) != old;) old = seen;
    }
    kernel void fill(global int* counts, write_only pipe int to) {
      const int id = get_global_id(0);
      for (int round = 0; round < 8; ++round) {
        const int packet = id * 8 + round;
        retry(counts + id % 3);
        if (round & 1) {
          write_pipe(to, &packet);
          continue;
        }
        const reserve_id_t reservation = reserve_write_pipe(to, 1);
        retry(counts + id % 5);
        write_pipe(to, reservation, 0, &packet);
        commit_write_pipe(to, reservation);
      }
    }
    kernel void drain(global int* seen, read_only pipe int from) {
      for (int packet; read_pipe(from, &packet) == 0;) atomic_inc(seen + packet);
    })",
                        "-cl-std=CL3.0");
  const auto pipe = create(clCreatePipe, context(), 0, sizeof(int), 2048, nullptr);
  const Buffer<int> seen(2048);
  program.run("fill", {.global = {256}}, Buffer<int>(5), pipe);
  program.run("drain", {.global = {64}}, seen, pipe);
  EXPECT_EQ(seen.read(), std::vector(2048, 1));
}

}  // namespace
}  // namespace heddle::test
