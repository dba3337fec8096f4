// Sub-group and work-group functions. The kernels report which sub-group each work-item is in, so
// the reference holds for any width.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <span>

#include "numbers.h"
#include "support/opencl.h"

namespace heddle::test {
namespace {

using Values = std::vector<Number>;

// The operands of those who take part, and the place of one of them.
using Reference = std::function<std::optional<Number>(const Values& values, std::size_t own)>;

struct Collective {
  std::string expression;  // Of `x`, `lane` and `size`, the size of the sub-group.
  Reference reference;
};

enum class Scope { SubGroup, NonNegativeLanes, WorkGroup };

// Two groups, each with a last sub-group that is not full.
const Range kRange{.global = {35, 6}, .local = {35, 3}};
constexpr std::size_t kGroupSize = 105;
constexpr std::size_t kItems = 2 * kGroupSize;

std::string kernelSource(const Type& type, Scope scope, const std::vector<Collective>& cases,
                         int width) {
  std::string body;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    body += fmt::format("out[{} + i] = {};\n", k * kItems, cases[k].expression);
  }
  return fmt::format(
      R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    {4} kernel void test(global {0}* in, global {0}* out, global uint* teams) {{
      const size_t i = get_global_linear_id();
      const {0} x = in[i];
      const uint lane = get_sub_group_local_id(), size = get_sub_group_size();
      teams[i] = get_group_id(1) * 1000 + {1};
      if ({2}) {{ {3} }}
    }})",
      type.name, scope == Scope::WorkGroup ? "0" : "get_sub_group_id()",
      scope == Scope::NonNegativeLanes ? "x >= 0" : "true", body,
      width == 0 ? "" : fmt::format("__attribute__((intel_reqd_sub_group_size({})))", width));
}

// A width of 0 leaves the size of sub-groups to the compiler.
void checkCollectives(const Type& type, Scope scope, const std::vector<Collective>& cases,
                      int width = 0) {
  // Sums and products of these are exact in any order.
  std::mt19937 random(type.bits);
  Values inputs(kItems);
  for (Number& value : inputs) {
    value = random() % 16 == 0 ? 2 : random() % 3 == 0 ? -1 : 1;
    if (!type.isFloating()) value = type.fromBits(static_cast<int>(value) * (random() % 100 | 1));
  }

  const Buffer<std::byte> out(cases.size() * kItems * type.size());
  const Buffer<cl_uint> teamBuffer(kItems);
  Program(kernelSource(type, scope, cases, width), "-cl-std=CL3.0")
      .run("test", kRange, Buffer(encode(type, inputs)), out, teamBuffer);
  const std::vector<std::byte> bytes = out.read();
  const std::vector<cl_uint> teams = teamBuffer.read();
  const auto takesPart = [&](std::size_t i) {
    return scope != Scope::NonNegativeLanes || inputs[i] >= 0;
  };

  for (std::size_t k = 0; k < cases.size(); ++k) {
    for (std::size_t i = 0; i < kItems; ++i) {
      if (!takesPart(i)) continue;
      Values values;
      std::size_t own = 0;
      for (std::size_t other = 0; other < kItems; ++other) {
        if (other == i) own = values.size();
        if (teams[other] == teams[i] && takesPart(other)) values.push_back(inputs[other]);
      }

      const Number actual = decode(type, &bytes[((k * kItems) + i) * type.size()]);
      const std::optional<Number> expected = cases[k].reference(values, own);
      if (!expected || actual == *expected) continue;
      ADD_FAILURE() << fmt::format("{} on {} is {}, not {}, in work-item {}", cases[k].expression,
                                   type.name, actual, *expected, i);
      break;
    }
  }
}

struct Operation {
  std::string name;
  Number identity;
  std::function<Number(Number, Number)> combine;

  Number fold(const Values& values, std::size_t begin, std::size_t end) const {
    end = std::min(end, values.size());
    return std::accumulate(values.data() + begin, values.data() + end, identity, combine);
  }
};

// The first three are those of the core functions.
std::vector<Operation> operationsOf(const Type& type) {
  const auto lift = [=](auto function) {
    return [=](Number a, Number b) {
      if (type.isFloating()) return function(a, b);
      return type.fromBits(function(type.toBits(a), type.toBits(b)));
    };
  };
  const auto bitwise = [=](auto function) {
    return
        [=](Number a, Number b) { return type.fromBits(function(type.toBits(a), type.toBits(b))); };
  };

  std::vector<Operation> operations{
      {"add", 0, lift(std::plus())},
      {"min", type.round(HUGE_VALL), [](Number a, Number b) { return std::min(a, b); }},
      {"max", type.round(-HUGE_VALL), [](Number a, Number b) { return std::max(a, b); }},
      {"mul", 1, lift(std::multiplies())},
  };
  if (!type.isFloating()) {
    operations.push_back({"and", type.fromBits(-1), bitwise(std::bit_and())});
    operations.push_back({"or", 0, bitwise(std::bit_or())});
    operations.push_back({"xor", 0, bitwise(std::bit_xor())});
  }
  return operations;
}

#define GIVES(...)                           \
  [=]([[maybe_unused]] const Values& values, \
      [[maybe_unused]] std::size_t own) -> std::optional<Number> { return __VA_ARGS__; }

void addArithmetic(std::vector<Collective>& cases, const std::string& prefix,
                   const Operation& operation) {
  const std::string call = operation.name + "(x)";
  cases.push_back({prefix + "_reduce_" + call, GIVES(operation.fold(values, 0, values.size()))});
  cases.push_back({prefix + "_scan_inclusive_" + call, GIVES(operation.fold(values, 0, own + 1))});
  cases.push_back({prefix + "_scan_exclusive_" + call, GIVES(operation.fold(values, 0, own))});
}

std::optional<Number> at(const Values& values, std::size_t lane) {
  return lane < values.size() ? std::optional(values[lane]) : std::nullopt;
}

std::size_t countPositive(const Values& values, std::size_t end) {
  return std::count_if(values.data(), values.data() + end, [](Number x) { return x > 0; });
}

TEST(SubGroup, ArithmeticAndShuffles) {
  for (const Type& type : {kChar, kUshort, kInt, kUlong, kHalf, kFloat, kDouble}) {
    std::vector<Collective> cases{
        {"sub_group_broadcast(x, size - 1)", GIVES(values.back())},
        {"sub_group_shuffle(x, size - 1 - lane)", GIVES(values[values.size() - 1 - own])},
        {"sub_group_shuffle_xor(x, 1)", GIVES(at(values, own ^ 1))},
        {"sub_group_shuffle_up(x, 2)", GIVES(at(values, own - 2))},
        {"sub_group_shuffle_down(x, 3)", GIVES(at(values, own + 3))},
        {"sub_group_rotate(x, 1)", GIVES(at(values, own + 1))},
        {"sub_group_clustered_rotate(x, -1, 4)", GIVES(at(values, (own & ~3) | ((own - 1) & 3)))},
    };
    const std::vector<Operation> operations = operationsOf(type);
    for (const Operation& operation : std::span(operations).first(3)) {
      addArithmetic(cases, "sub_group", operation);
      cases.push_back({"sub_group_clustered_reduce_" + operation.name + "(x, 4)",
                       GIVES(operation.fold(values, own & ~3, (own & ~3) + 4))});
    }
    checkCollectives(type, Scope::SubGroup, cases);
  }
}

TEST(SubGroup, OnlyActiveLanesTakePart) {
  for (const Type& type : {kShort, kInt, kFloat}) {
    std::vector<Collective> cases{
        {"sub_group_broadcast_first(x)", GIVES(values.front())},
        {"sub_group_elect()", GIVES(own == 0)},
        {"sub_group_non_uniform_all(x >= 0)", GIVES(1)},
        {"sub_group_non_uniform_any(x < 0)", GIVES(0)},
        {"sub_group_non_uniform_all_equal(x)",
         GIVES(std::ranges::min(values) == std::ranges::max(values))},
        {"sub_group_non_uniform_scan_exclusive_logical_and(0)", GIVES(own == 0)},
        {"sub_group_non_uniform_scan_inclusive_logical_xor(6)", GIVES(own % 2 == 0)},
        {"sub_group_ballot_bit_count(sub_group_ballot(1))", GIVES(values.size())},
    };
    for (const Operation& operation : operationsOf(type)) {
      addArithmetic(cases, "sub_group_non_uniform", operation);
    }
    checkCollectives(type, Scope::NonNegativeLanes, cases);
  }
}

TEST(SubGroup, IdsAndBallots) {
  checkCollectives(
      kInt, Scope::SubGroup,
      {
          {"lane", GIVES(own)},
          {"size", GIVES(values.size())},
          {"get_sub_group_id() * get_max_sub_group_size() + lane == get_local_linear_id()",
           GIVES(1)},
          {"work_group_reduce_add(sub_group_elect()) == get_num_sub_groups()", GIVES(1)},
          {"sub_group_any(x < 0)", GIVES(std::ranges::min(values) < 0)},
          {"sub_group_all(x > -90)", GIVES(std::ranges::min(values) > -90)},
          {"sub_group_inverse_ballot(sub_group_ballot(x > 0))", GIVES(values[own] > 0)},
          {"sub_group_ballot_inclusive_scan(sub_group_ballot(x > 0))",
           GIVES(countPositive(values, own + 1))},
          {"sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))",
           GIVES(countPositive(values, own))},
          {"sub_group_ballot_find_lsb(get_sub_group_ge_mask())", GIVES(own)},
          {"sub_group_ballot_find_msb(get_sub_group_le_mask())", GIVES(own)},
          {"sub_group_ballot_find_msb(get_sub_group_eq_mask())", GIVES(own)},
          {"sub_group_ballot_bit_count(get_sub_group_lt_mask())", GIVES(own)},
          {"get_max_sub_group_size() - sub_group_ballot_bit_count(get_sub_group_gt_mask())",
           GIVES(own + 1)},
      });
}

TEST(SubGroup, IntelShuffles) {
  checkCollectives(
      kShort, Scope::SubGroup,
      {
          {"intel_sub_group_shuffle((short4)(0, 0, x, 0), 0).z", GIVES(values.front())},
          {"intel_sub_group_shuffle_xor(x, 2)", GIVES(at(values, own ^ 2))},
          {"intel_sub_group_shuffle_down(x, (short)7, 1)", GIVES(at(values, own + 1))},
          {"intel_sub_group_shuffle_down((short)7, x, get_max_sub_group_size())",
           GIVES(values[own])},
          {"intel_sub_group_shuffle_up((short)7, x, 1)", GIVES(at(values, own - 1))},
          {"intel_sub_group_reduce_min(x)", GIVES(std::ranges::min(values))},
      });
}

TEST(SubGroup, EveryRequiredSize) {
  const Operation add = operationsOf(kInt).front();
  for (const int width : {4, 8, 16, 32, 64}) {
    if (isGpu() && width != 32) continue;
    std::vector<Collective> inSubGroup{
        {"get_max_sub_group_size()", GIVES(width)},
        {"sub_group_shuffle(x, size - 1 - lane)", GIVES(values[values.size() - 1 - own])},
        {"sub_group_ballot_inclusive_scan(sub_group_ballot(x > 0))",
         GIVES(countPositive(values, own + 1))},
    };
    addArithmetic(inSubGroup, "sub_group", add);
    checkCollectives(kInt, Scope::SubGroup, inSubGroup, width);

    std::vector<Collective> inWorkGroup;
    addArithmetic(inWorkGroup, "work_group", add);
    checkCollectives(kInt, Scope::WorkGroup, inWorkGroup, width);
  }
}

TEST(WorkGroup, CollectivesInARow) {
  for (const Type& type : {kInt, kUlong, kFloat}) {
    std::vector<Collective> cases{
        {"work_group_broadcast(x, 3, 1)", GIVES(values[38])},
        {"work_group_broadcast(x, 34, 2, 0)", GIVES(values.back())},
        {"work_group_any(get_local_linear_id() == 70)", GIVES(1)},
        {"work_group_all(get_local_linear_id() != 70)", GIVES(0)},
        {"work_group_all(2)", GIVES(1)},
    };
    for (const Operation& operation : operationsOf(type)) {
      addArithmetic(cases, "work_group", operation);
    }
    checkCollectives(type, Scope::WorkGroup, cases);
  }
}

}  // namespace
}  // namespace heddle::test
