#include <gtest/gtest.h>

#include <cstdlib>

#include "support/instruction_sets.h"

namespace {

constexpr int kSkipped = 77;

bool lacksChosenInstructionSet() {
  const char* setting = std::getenv("HEDDLE_CPU");
  return setting != nullptr && *setting != 0 && !heddle::test::hasInstructionSet(setting);
}

}  // namespace

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  return lacksChosenInstructionSet() ? kSkipped : RUN_ALL_TESTS();
}
