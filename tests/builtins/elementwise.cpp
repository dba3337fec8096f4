#include "elementwise.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "support/opencl.h"

namespace heddle::test {
namespace {

// A multiple of every width.
constexpr std::size_t kCount = 48 * 100;
constexpr std::size_t kBytesPerCase = kCount * 8;

struct Operands {
  std::vector<Number> x, y, z;
  std::vector<int> n;
};

Operands drawOperands(const Type& type) {
  std::mt19937_64 random(type.bits);
  const std::vector<Number> landmarks = type.landmarks();
  const std::size_t count = landmarks.size();

  Operands operands;
  for (std::size_t i = 0; i < kCount; ++i) {
    const bool isPair = i < count * count;
    operands.x.push_back(isPair ? landmarks[i % count] : type.draw(random));
    operands.y.push_back(isPair ? landmarks[i / count] : type.draw(random));
    operands.z.push_back(isPair ? landmarks[random() % count] : type.draw(random));
    const int reach = isPair ? 4 : 4 << random() % 10;
    operands.n.push_back(std::uniform_int_distribution(-reach, reach)(random));
  }
  return operands;
}

std::string kernelSource(const Type& type, int width, const std::vector<Case>& cases) {
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  if (width == 1) {
    source += R"(
      #define VECTOR(name) name
      #define LOAD(from) (from)[i]
      #define STORE(value, to) (to)[i] = (value))";
  } else {
    source += fmt::format(R"(
      #define VECTOR(name) name##{0}
      #define LOAD(from) vload{0}(i, from)
      #define STORE(value, to) vstore{0}(value, i, to))",
                          width);
  }

  source += fmt::format(R"(
    kernel void test(global {0}* xs, global {0}* ys, global {0}* zs, global int* ns,
                     global char* out) {{
      const size_t i = get_global_id(0);
      const VECTOR({0}) x = LOAD(xs), y = LOAD(ys), z = LOAD(zs);
      const VECTOR(int) n = LOAD(ns);
      VECTOR({0}) whole;
      VECTOR(int) count;
    )",
                        type.name);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    source += fmt::format("STORE(({}), (global {}*)(out + {}));\n", cases[k].expression,
                          cases[k].result.value_or(type).name, k * kBytesPerCase);
  }
  return source + "}";
}

}  // namespace

bool agrees(const Type& type, Number actual, Number exact, double ulps) {
  if (!type.isFloating()) return actual == exact;
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) && std::isnan(actual);
  if (actual == type.round(exact)) return std::signbit(actual) == std::signbit(exact);
  if (ulps == 0 || std::isinf(exact) || exact == 0) return false;

  // Infinity counts as the next value after the highest.
  if (std::isinf(actual)) actual = std::copysign(std::ldexp(1.0L, type.maxExponent() + 1), actual);
  return std::abs(actual - exact) <= ulps * type.ulp(exact);
}

void checkElementwise(const Type& type, int width, const std::vector<Case>& cases,
                      const std::string& options) {
  const auto [x, y, z, n] = drawOperands(type);
  const Program program(kernelSource(type, width, cases), "-cl-std=CL3.0 " + options);
  const Buffer<std::byte> out(cases.size() * kBytesPerCase);
  program.run("test", {.global = {kCount / width}}, Buffer(encode(type, x)),
              Buffer(encode(type, y)), Buffer(encode(type, z)), Buffer(n), out);
  const std::vector<std::byte> bytes = out.read();

  for (std::size_t k = 0; k < cases.size(); ++k) {
    const Type result = cases[k].result.value_or(type);
    std::size_t compared = 0;
    for (std::size_t i = 0; i < kCount; ++i) {
      const Expected exact = cases[k].reference(x[i], y[i], z[i], n[i]);
      if (!exact) continue;
      ++compared;

      const Number actual = decode(result, &bytes[(k * kBytesPerCase) + (i * result.size())]);
      if (agrees(result, actual, *exact, cases[k].ulps)) continue;
      ADD_FAILURE() << fmt::format(
          "{} on {} x {} is {:.20g}, not {:.20g}, for x = {:.20g}, y = {:.20g}, z = {:.20g}, n = "
          "{}",
          cases[k].expression, width, type.name, actual, *exact, x[i], y[i], z[i], n[i]);
      break;
    }
    EXPECT_GT(compared, 0U) << cases[k].expression;
  }
}

}  // namespace heddle::test
