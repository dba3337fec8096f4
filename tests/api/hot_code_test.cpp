// What variants do differently must not show in their results.
#include <sys/mman.h>

#include <chrono>
#include <functional>
#include <random>

#include "api/helpers.h"

namespace heddle::test {
namespace {

std::vector<int> randomBelow(int limit, std::size_t count) {
  std::mt19937 random(limit);
  std::vector<int> values(count);
  std::ranges::generate(values, [&] { return static_cast<int>(random() % limit); });
  return values;
}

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

void checkTables() {
  for (const char* type : {"uchar", "short", "float"}) {
    for (const int length : {3, 37, 200, 256}) {
      checkTable(type, length);
    }
  }
}

TEST(HotCode, LooksUpTablesOfAnySize) {
  if (!ranAlone({"HEDDLE_SPECIALIZE=eager"})) checkTables();
}

TEST(HotCode, LooksUpTablesWithAvx2) {
  if (!ranAlone({"HEDDLE_SPECIALIZE=eager", "HEDDLE_CPU=avx2"})) checkTables();
}

TEST(HotCode, ReadsNothingPastATableThatIsShorterThanItsIndex) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  constexpr std::size_t kPage = 4096;
  auto* pages = static_cast<std::uint8_t*>(
      mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + kPage, kPage, PROT_NONE), 0);
  std::ranges::copy(randomBelow(256, kPage), pages);

  const Program program(R"(
      kernel void k(global int* values, global const uchar* table) {
        values[get_global_id(0)] = table[values[get_global_id(0)] & 255];
      })");
  for (const int length : {1, 100, 255, 256, 300}) {
    std::uint8_t* table = pages + kPage - length;
    std::vector<int> values = randomBelow(std::min(length, 256), 4096);
    const Buffer<int> buffer(values);
    program.run("k", {.global = {values.size()}}, buffer,
                create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, length, table));

    std::ranges::transform(values, values.begin(), [&](int index) { return table[index]; });
    EXPECT_EQ(buffer.read(), values) << length;
  }
}

TEST(HotCode, GathersBytesUpToTheEdgesOfAPage) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  constexpr int kPage = 4096;
  auto* page = static_cast<std::uint8_t*>(mmap(nullptr, std::size_t{3} * kPage, PROT_NONE,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
               kPage;
  ASSERT_EQ(mprotect(page, kPage, PROT_READ | PROT_WRITE), 0);
  std::ranges::copy(randomBelow(256, kPage), page);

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
    program.run("k", {.global = {values.size()}}, buffer,
                create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, length, page + first),
                length);

    for (int& value : values) {
      if (value < length) value = page[first + value];
    }
    EXPECT_EQ(buffer.read(), values) << first;
  }
}

TEST(HotCode, KeepsFieldsApartInRecordsThatStayPacked) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  constexpr int kRecords = 1000;
  for (const int fields : {2, 3, 4, 8, 16}) {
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
  }
}

TEST(HotCode, LosesNoUpdateThatItCollects) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager", "HEDDLE_THREADS=4"})) return;
  const std::vector<std::pair<std::string, std::function<int(int, int)>>> operations{
      {"add", std::plus()},
      {"sub", std::minus()},
      {"and", std::bit_and()},
      {"or", std::bit_or()},
      {"xor", std::bit_xor()},
      {"min", [](int a, int b) { return std::min(a, b); }},
      {"max", [](int a, int b) { return std::max(a, b); }}};

  // More bins than a ledger holds.
  constexpr int kBins = 6000;
  constexpr int kStart = 0x5A5;
  const std::vector<int> bins = randomBelow(kBins, 30001);
  for (const auto& [name, combine] : operations) {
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
  }
}

TEST(HotCode, SeesItsOwnUpdateThroughAnotherArgument) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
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
}

// `body` turns the `width` cells of `row` into `sum`.
void checkContest(const std::string& body) {
  const Program program(R"(
      kernel void k(global float* sums, global const int* rows, int width) {
        global const int* row = rows + get_global_id(0) * width;
        float sum = 0;
        )" + body + R"(
        sums[get_global_id(0)] = sum;
      })");
  constexpr int kRows = 3001;
  constexpr int kWidth = 100;
  constexpr int kCells = kRows * kWidth;
  const Kernel kernel = program.kernel("k");
  const Buffer<int> rows(randomBelow(kCells, kCells));
  const auto run = [&] {
    const Buffer<float> sums(kRows);
    kernel.set(sums, rows, kWidth).run({.global = {kRows}});
    return sums.read();
  };

  const std::vector<float> first = run();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (countOf(logSoFar(), "kept the") == 0) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline) << "there was no contest";
    ASSERT_EQ(run(), first);
  }
  EXPECT_EQ(run(), first);
  EXPECT_EQ(countOf(logSoFar(), "loaded a variant"), 2);
}

TEST(HotCode, GivesTheSameBitsInAContestWithScalarCode) {
  if (ranAlone({"HEDDLE_SPECIALIZE=1", "HEDDLE_CACHE=0"})) return;
  checkContest("for (int j = 0; j < width; ++j) sum += rows[row[j]] * 0.1f;");
}

TEST(HotCode, GivesTheSameBitsInAContestWithMoreParts) {
  if (ranAlone({"HEDDLE_SPECIALIZE=1", "HEDDLE_CACHE=0"})) return;
  checkContest(R"(
      #define FOUR(x) x x x x
      uint a = row[0], b = 1;
      FOUR(FOUR(FOUR(FOUR(a = rotate(a + b, 7u); b = (b ^ a) + 0x9E3779B9u; a ^= b >> 3;))))
      sum = a;)");
}

}  // namespace
}  // namespace heddle::test
