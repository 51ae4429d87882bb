#include "generate/model.hpp"

#include <gtest/gtest.h>

#include "lang/model.hpp"

namespace dimfuzz {
namespace {

/// The first input of each case.
std::vector<Step> inputs_drawn(const Model& model, std::int64_t count) {
  std::vector<Step> inputs;
  for (std::int64_t number = 0; number < count; ++number) {
    Choices choices(/*seed=*/1, number);
    inputs.push_back(draw_model_case(choices, model, /*seed=*/1, number).program.steps.front());
  }
  return inputs;
}

TEST(ModelCases, TryEveryShortPairOfLengthAndWidthEarly) {
  std::set<std::pair<std::int64_t, std::int64_t>> pairs;
  for (const Step& input : inputs_drawn({.name = "m", .inputs{{3, 1024}}, .frames_per_batch = 10'000}, 200)) {
    for (const std::int64_t length : lengths_of(input)) pairs.emplace(length, width_of(input));
  }
  for (std::int64_t width = 4; width <= 64; ++width) {
    for (std::int64_t length = 3; length <= width; ++length) ASSERT_TRUE(pairs.contains({length, width}));
  }
  EXPECT_GT(std::ranges::max(pairs | std::views::values), 512);
}

TEST(ModelCases, KeepToWhatTheModelDeclares) {
  for (const ModelInput declared : {ModelInput{1, 1}, ModelInput{7, 9}, ModelInput{400, 6400}}) {
    const Model model{.name = "m", .inputs{declared, {1, 5}}, .takes_spare_width = false};
    for (const Step& input : inputs_drawn(model, 600)) {
      const auto [shortest, longest] = std::ranges::minmax(lengths_of(input));
      ASSERT_GE(shortest, declared.min_length);
      ASSERT_LE(longest, declared.max_length);
      ASSERT_EQ(width_of(input), longest);
      ASSERT_LE(lengths_of(input).size(), 3);
      ASSERT_TRUE(input["cut"].is<None>());
      ASSERT_NE(input["pad"], Term{"nan"});
    }
  }
}

}  // namespace
}  // namespace dimfuzz
