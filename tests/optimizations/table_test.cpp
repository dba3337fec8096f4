// Each optimization fires in its example and is right there, and the example is right without it.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

TEST(Table, HasOneExampleForEachRow) {
  std::multiset<std::string> names;
  for (const Example& example : allExamples()) {
    names.insert(nameOf(example.optimization));
  }
  for (const std::string_view name : protocol::kOptimizations) {
    EXPECT_EQ(names.count(std::string(name)), 1) << name;
  }
}

TEST(Table, IsTheOneInTheManual) {
  const std::string manual = readFile(MANUAL);
  std::size_t place = 0;
  for (const std::string_view name : protocol::kOptimizations) {
    place = manual.find("\n| `" + std::string(name) + '`', place);
    ASSERT_NE(place, std::string::npos) << name << " is missing, or out of order";
  }
}

class Optimization : public testing::TestWithParam<Example> {};

TEST_P(Optimization, FiresAndIsRight) {
  const auto& [optimization, settings, check] = GetParam();
  if (ranAloneWith(settings)) return;

  const Firings firings;
  check();
  EXPECT_TRUE(firings.include(optimization));
}

TEST_P(Optimization, CanBeDisabled) {
  auto [optimization, settings, check] = GetParam();
  settings.disabled = nameOf(optimization);
  if (ranAloneWith(settings)) return;

  const Firings firings;
  check();
  EXPECT_FALSE(firings.include(optimization));
  EXPECT_FALSE(firings.names().empty()) << "the others must go on firing";
}

std::string testName(const testing::TestParamInfo<Example>& example) {
  std::string name = nameOf(example.param.optimization);
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, Optimization, testing::ValuesIn(allExamples()), testName);

}  // namespace
}  // namespace heddle::test
