#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

namespace {

constexpr int kSkipped = 77;

bool lacksChosenInstructionSet() {
  const char* setting = std::getenv("HEDDLE_CPU");
  const std::string_view chosen = setting != nullptr ? setting : "";
  return (chosen == "avx2" && !__builtin_cpu_supports("avx2")) ||
         (chosen == "avx512" && !__builtin_cpu_supports("avx512vl"));
}

}  // namespace

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  return lacksChosenInstructionSet() ? kSkipped : RUN_ALL_TESTS();
}
