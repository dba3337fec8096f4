// What variants do differently must not show in their results.
#include <bit>
#include <functional>

#include "optimizations/harness.h"

namespace heddle::test {
namespace {

using HotCode = testing::TestWithParam<Isa>;
INSTANTIATE_TEST_SUITE_P(, HotCode, testing::Values(Isa::Avx2, Isa::Avx512), nameOfIsa);

void checkTable(const std::string& type, int length) {
  SCOPED_TRACE(type + " " + std::to_string(length));
  const auto entry = [](int index) { return index * 37 % 127; };
  std::string entries;
  for (int index = 0; index < length; ++index) {
    entries += std::to_string(entry(index)) + ",";
  }

  const Program program(R"(
      constant T fixed[N] = {ENTRIES};
      kernel void k(global int* values) {
        local T shared[N];
        for (int i = get_local_id(0); i < N; i += get_local_size(0)) shared[i] = fixed[i];
        barrier(CLK_LOCAL_MEM_FENCE);

        const int index = values[get_global_id(0)];
        if (index > 0) values[get_global_id(0)] = fixed[index - 1] * 1000 + shared[N - index];
      })",
                        "-DT=" + type + " -DN=" + std::to_string(length) + " -DENTRIES=" + entries);
  std::vector<int> values = randomBelow(length + 1, 4096);
  const Buffer<int> buffer(values);
  program.run("k", {.global = {values.size()}, .local = {64}}, buffer);

  for (int& value : values) {
    if (value > 0) value = (entry(value - 1) * 1000) + entry(length - value);
  }
  EXPECT_EQ(buffer.read(), values);
}

TEST_P(HotCode, LooksUpTablesOfAnySize) {
  if (ranAloneWith({.isa = GetParam()})) return;
  // So many bytes are held in registers.
  const int limit = GetParam() == Isa::Avx512 ? 1024 : 256;
  for (const auto& [type, size] : {std::pair{"uchar", 1}, {"short", 2}, {"float", 4}}) {
    for (const int length : {3, 37, 200, 256}) {
      const Firings firings;
      checkTable(type, length);
      EXPECT_EQ(firings.names().contains("table-permutes"), length * size <= limit)
          << length << " of " << type;
    }
  }
}

TEST_P(HotCode, ReadsNothingPastATableThatIsShorterThanItsIndex) {
  if (ranAloneWith({.isa = GetParam()})) return;
  const GuardedPages page(1);
  const std::span bytes = page.as<std::uint8_t>();
  std::ranges::copy(randomBelow(256, bytes.size()), bytes.begin());

  const Firings firings;
  const Program program(R"(
      kernel void k(global int* values, global const uchar* table) {
        values[get_global_id(0)] = table[values[get_global_id(0)] & 255];
      })");
  for (const int length : {1, 100, 255, 256, 300}) {
    const std::span table = bytes.last(length);
    std::vector<int> values = randomBelow(std::min(length, 256), 4096);
    const Buffer<int> buffer(values);
    program.run("k", {.global = {values.size()}}, buffer, bufferAt(table));

    std::ranges::transform(values, values.begin(), [&](int index) { return table[index]; });
    EXPECT_EQ(buffer.read(), values) << length;
  }
  EXPECT_TRUE(firings.include("table-permutes"));
}

TEST_P(HotCode, GathersBytesUpToTheEdgesOfAPage) {
  if (ranAloneWith({.isa = GetParam()})) return;
  constexpr int kPage = GuardedPages::kPage;
  const GuardedPages pages(1);
  const std::span page = pages.as<std::uint8_t>();
  std::ranges::copy(randomBelow(256, kPage), page.begin());

  const Firings firings;
  // Sub-groups keep it from running one work-item at a time.
  const Program program(R"(
      kernel void k(global int* values, global const uchar* bytes, int length) {
        const int index = values[get_global_id(0)];
        if (index < length) values[get_global_id(0)] = bytes[index];
        sub_group_barrier(0);
      })",
                        "-cl-std=CL3.0");
  for (const auto& [first, length] : {std::pair{0, 7}, {1, 6}, {kPage - 7, 7}, {2, kPage - 2}}) {
    std::vector<int> values = randomBelow(2 * length, 4096);
    const Buffer<int> buffer(values);
    program.run("k", {.global = {values.size()}}, buffer, bufferAt(page.subspan(first, length)),
                length);

    for (int& value : values) {
      if (value < length) value = page[first + value];
    }
    EXPECT_EQ(buffer.read(), values) << first;
  }
  EXPECT_TRUE(firings.include("byte-gathers"));
}

TEST_P(HotCode, KeepsFieldsApartInRecordsThatStayPacked) {
  if (ranAloneWith({.isa = GetParam()})) return;
  constexpr int kRecords = 1000;
  for (const int fields : {2, 3, 4, 8, 16}) {
    const Firings firings;
    const Program program(R"(
        #define JOIN(a, b) a##b
        #define WITH(name, length) JOIN(name, length)
        kernel void k(global int* out, global const int* in, global const int* weights, int count) {
          const int i = get_global_id(0);
          if (i >= count || weights[i] % 50 == 0) return;
          const WITH(int, N) record = WITH(vload, N)(i, in);
          WITH(vstore, N)(max(record * weights[i], 900) / (record % 7) - WITH(vload, N)(0, weights),
                          i, out);
        })",
                          "-DN=" + std::to_string(fields));
    std::vector<int> in = randomBelow(100, std::size_t{kRecords} * fields);
    std::ranges::replace_if(in, [](int value) { return value % 7 == 0; }, 1);
    const std::vector<int> weights = randomBelow(200, kRecords);
    std::vector<int> expected(in.size(), -1);
    const Buffer<int> out(expected);
    program.run("k", {.global = {1024}}, out, Buffer<int>(in), Buffer<int>(weights), kRecords);

    for (std::size_t word = 0; word < in.size(); ++word) {
      const int weight = weights[word / fields];
      if (weight % 50 == 0) continue;
      expected[word] = (std::max(in[word] * weight, 900) / (in[word] % 7)) - weights[word % fields];
    }
    EXPECT_EQ(out.read(), expected) << fields << " fields";
    // A record that is longer than a vector is better off in scalar code.
    if (fields <= 8) EXPECT_TRUE(firings.include("packed-records")) << fields << " fields";
  }
}

TEST_P(HotCode, LosesNoUpdateThatItCollects) {
  if (ranAloneWith({.isa = GetParam(), .threads = 4})) return;
  const std::vector<std::pair<std::string, std::function<int(int, int)>>> operations{
      {"add", std::plus()},
      {"sub", std::minus()},
      {"and", std::bit_and()},
      {"or", std::bit_or()},
      {"xor", std::bit_xor()},
      {"min", [](int a, int b) { return std::min(a, b); }},
      {"max", [](int a, int b) { return std::max(a, b); }}};

  // There are more bins than a private copy holds.
  constexpr int kBins = 6000;
  constexpr int kStart = 0x5A5;
  const std::vector<int> bins = randomBelow(kBins, 30001);
  for (const auto& [name, combine] : operations) {
    const Firings firings;
    std::vector<int> expected(kBins, kStart);
    std::vector<int> expectedTotals(2, kStart);
    const Buffer<int> tally(expected);
    const Buffer<int> totals(expectedTotals);
    const Program program(R"(
        kernel void k(global const int* bins, global int* tally, global int* totals) {
          const int i = get_global_id(0);
          UPDATE(&tally[bins[i]], i - 9000);
          if (bins[i] == 7) UPDATE(&totals[1], i - 9000);
        })",
                          "-DUPDATE=atomic_" + name);
    program.run("k", {.global = {bins.size()}}, Buffer<int>(bins), tally, totals);

    for (int i = 0; i < std::ssize(bins); ++i) {
      expected[bins[i]] = combine(expected[bins[i]], i - 9000);
      if (bins[i] == 7) expectedTotals[1] = combine(expectedTotals[1], i - 9000);
    }
    EXPECT_EQ(tally.read(), expected) << name;
    EXPECT_EQ(totals.read(), expectedTotals) << name;
    EXPECT_TRUE(firings.include("atomic-privatization")) << name;
  }
}

TEST_P(HotCode, SeesItsOwnUpdateThroughAnotherArgument) {
  if (ranAloneWith({.isa = GetParam()})) return;
  const Firings firings;
  const Buffer<int> counts(100);
  const Buffer<int> seen(100);
  Program(R"(
      kernel void k(global int* counts, global const int* same, global int* seen) {
        const int i = get_global_id(0);
        atomic_add(&counts[i], i);
        seen[i] = same[i];
      })")
      .run("k", {.global = {100}}, counts, counts, seen);
  EXPECT_EQ(seen.read(), iota(100));
  EXPECT_TRUE(firings.include("variants"));
  EXPECT_FALSE(firings.include("atomic-privatization"));
}

TEST_P(HotCode, StreamsRecordsOfAnyLengthToAnyAddress) {
  if (ranAloneWith({.isa = GetParam(), .stress = "large"})) return;
  constexpr int kWords = 60'000;
  const Buffer<int> in(iota(kWords));
  for (const auto [fields, skipped] : {std::pair{1, 0}, {3, 0}, {3, 1}, {4, 0}, {7, 0}}) {
    const Firings firings;
    const Program program(R"(
        kernel void k(global int* out, global const int* in, int records, int skipped) {
          const int i = get_global_id(0);
          if (i >= records) return;
          for (int f = 0; f < FIELDS; ++f) out[skipped + i * FIELDS + f] = in[i * FIELDS + f] + f;
        })",
                          "-D FIELDS=" + std::to_string(fields));
    const int records = (kWords / fields) - 5;
    std::vector<int> expected(kWords, -1);
    const Buffer<int> out(expected);
    program.run("k", {.global = {std::size_t(kWords / fields)}}, out, in, records, skipped);

    for (int word = 0; word < records * fields; ++word) {
      expected[skipped + word] = word + (word % fields);
    }
    EXPECT_TRUE(agree(out.read(), expected)) << fields << " fields after " << skipped;
    EXPECT_TRUE(firings.include("streaming-stores")) << fields << " fields after " << skipped;
  }
}

TEST_P(HotCode, StreamsTranspositionsToAnyAddress) {
  if (ranAloneWith({.isa = GetParam(), .stress = "large"})) return;
  constexpr int kWidth = 299;
  constexpr int kPitch = 208;
  constexpr int kHeight = kPitch - 7;
  const std::string source = R"(
      kernel void direct(global int* out, global const int* in, int width, int height, int pitch,
                         int skipped) {
        const int x = get_global_id(0), y = get_global_id(1);
        if (x < width && y < height) out[skipped + x * pitch + y] = in[y * width + x];
      }
      kernel void tiled(global int* out, global const int* in, int width, int height, int pitch,
                        int skipped) {
        local int tile[16][17];
        const int lx = get_local_id(0), ly = get_local_id(1);
        int x = get_global_id(0), y = get_global_id(1);
        if (x < width && y < height) tile[ly][lx] = in[y * width + x];
        barrier(CLK_LOCAL_MEM_FENCE);

        x += ly - lx;
        y += lx - ly;
        if (x < width && y < height) out[skipped + x * pitch + y] = tile[lx][ly];
      })";
  const Buffer<int> in(iota(kWidth * kHeight));

  for (const int skipped : {0, 3}) {
    const std::vector<int> blank(std::size_t{kWidth} * kPitch, -1);
    std::vector<int> expected = blank;
    for (int word = 0; word < kWidth * kHeight; ++word) {
      expected[skipped + (word % kWidth * kPitch) + (word / kWidth)] = word;
    }
    for (const char* kernel : {"direct", "tiled"}) {
      const Firings firings;
      const Buffer<int> out(blank);
      Program(source).run(kernel, {.global = {304, kPitch}, .local = {16, 16}}, out, in, kWidth,
                          kHeight, kPitch, skipped);
      EXPECT_TRUE(agree(out.read(), expected)) << kernel << " after " << skipped;
      // With AVX2, a packet does not fill whole lines.
      if (GetParam() == Isa::Avx2) continue;
      EXPECT_TRUE(firings.include("streaming-stores")) << kernel << " after " << skipped;
    }
  }
}

TEST_P(HotCode, ReadsColumnsOfLocalMemoryWhereOtherLanesPointOutsideIt) {
  if (ranAloneWith({.isa = GetParam()})) return;
  for (const std::string type : {"uchar", "int", "double"}) {
    for (const auto [rows, pitch] : {std::pair{16, 17}, {5, 5}, {16, 128}, {8, 2000}}) {
      const Firings firings;
      const Program program(R"(
          kernel void k(global int* out, uint skipped) {
            local TYPE tile[16][PITCH];
            const uint x = get_local_id(0), y = get_local_id(1);
            tile[x][y] = x * 16 + y;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (x >= skipped + y % 2) out[y * 16 + x] = tile[x - skipped][y];
          })",
                            "-D TYPE=" + type + " -D PITCH=" + std::to_string(pitch));
      constexpr int kSkipped = 11;
      std::vector<int> expected(256, -1);
      const Buffer<int> out(expected);
      const std::size_t height = rows;
      program.run("k", {.global = {16, height}, .local = {16, height}}, out, kSkipped);

      for (int y = 0; y < rows; ++y) {
        for (int x = kSkipped + (y % 2); x < 16; ++x) {
          expected[(y * 16) + x] = ((x - kSkipped) * 16) + y;
        }
      }
      EXPECT_EQ(out.read(), expected) << type << " in rows of " << pitch;
      // With long rows, the lanes that are off point beyond the margin of local memory.
      if (pitch < 128) EXPECT_TRUE(firings.include("unmasked-loads")) << type << " " << pitch;
    }
  }
}

TEST_P(HotCode, HashesRightInACandidateWithMoreVectors) {
  if (ranAloneWith({.isa = GetParam(), .code = Code::Candidate})) return;
  std::vector<int> values = randomBelow(1 << 30, 3001);
  const Firings firings;
  const Buffer<int> buffer(values);
  Program(R"(
      #define FOUR(x) x x x x
      kernel void k(global uint* values) {
        uint a = values[get_global_id(0)], b = 1;
        FOUR(FOUR(FOUR(a = rotate(a + b, 7u); b = (b ^ a) + 0x9E3779B9u; a ^= b >> 3;)))
        values[get_global_id(0)] = a;
      })")
      .run("k", {.global = {values.size()}}, buffer);

  for (int& value : values) {
    std::uint32_t a = value;
    std::uint32_t b = 1;
    for (int round = 0; round < 64; ++round) {
      a = std::rotl(a + b, 7);
      b = (b ^ a) + 0x9E3779B9;
      a ^= b >> 3;
    }
    value = static_cast<int>(a);
  }
  EXPECT_TRUE(agree(buffer.read(), values));
  EXPECT_TRUE(firings.include("autotuning"));
  EXPECT_TRUE(firings.include("interleaving"));
}

}  // namespace
}  // namespace heddle::test
