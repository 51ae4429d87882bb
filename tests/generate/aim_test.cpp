#include "generate/aim.hpp"

#include <gtest/gtest.h>

#include <ranges>

#include "generate/steering.hpp"

namespace dimfuzz {
namespace {

class Aiming : public testing::Test {
 protected:
  void call(const std::string& op, const std::vector<std::int64_t>& lines, const std::string& setup = "") {
    std::vector<std::uint32_t> reached;
    reached.reserve(lines.size());
    for (const std::int64_t line : lines)
      reached.push_back(std::ranges::find(aim.watched(), line, &SourceLine::line) - aim.watched().begin());
    counts.count(setup, op, reached);
  }

  std::map<std::string_view, double> weights(const std::string& setup = "") {
    std::map<std::string_view, double> by_op;
    for (const auto& [op, weight] : aim.focus(counts, ops_named())[setup]) by_op[op->name] = weight;
    return by_op;
  }

  /// Line 12 is changed, in a function that starts at line 10.
  const Aim aim{{{{"a.py", 12}, {{"a.py", 12}}, {{"a.py", 10}}}}};
  ReachCounts counts;
};

TEST_F(Aiming, GoesToTheOpsThatComeNearestAndThenToThoseThatArrive) {
  call("neg", {});
  EXPECT_TRUE(weights().empty());
  call("slice", {10});
  call("gather", {10});
  EXPECT_EQ(weights().size(), 2);
  call("slice", {10, 12});
  EXPECT_EQ(weights(), (std::map<std::string_view, double>{{"slice", 1}}));
}

TEST_F(Aiming, FirstTriesEachOp) {
  const Ops ops = ops_named({"neg", "slice"});
  const Focus on_slice{{&schema_of("slice"), 1}};
  for (int calls = 0; calls < 10; ++calls) call("slice", {10, 12});
  EXPECT_EQ(aim.with_survey(on_slice, counts, ops), (Focus{on_slice[0], {&schema_of("neg"), 1}}));
  EXPECT_TRUE(Aim().with_survey({}, counts, ops).empty());
  for (int calls = 0; calls < 10; ++calls) call("neg", {});
  EXPECT_EQ(aim.with_survey(on_slice, counts, ops), on_slice);
}

TEST_F(Aiming, TellsTheSetupsApart) {
  call("add", {10});
  call("add", {10, 12}, "native-off");
  EXPECT_TRUE(weights().empty());
  EXPECT_TRUE(weights("native-off").contains("add"));
}

TEST_F(Aiming, CountsALineAsRunOnlyByItsMarker) {
  const auto index_of = [&](std::int64_t line) -> std::uint32_t {
    return std::ranges::find(aim.watched(), line, &SourceLine::line) - aim.watched().begin();
  };
  EXPECT_TRUE(aim.run_by({index_of(10)}).empty());
  EXPECT_EQ(aim.run_by({index_of(12)}), (std::set<SourceLine>{{"a.py", 12}}));
}

TEST(Focus, TakesMostCallsButNotAll) {
  std::map<bool, int> calls;
  for (std::uint64_t number = 0; number < 100; ++number) {
    Choices choices(1, number);
    Steering steering(nullptr, {{&schema_of("cumsum"), 1}});
    for (const Step& step : generate(choices, ops_named(), {}, &steering).steps) {
      if (schema_of(step.op).is_op()) ++calls[step.op == "cumsum"];
    }
  }
  EXPECT_GT(calls[true], calls[false]);
  EXPECT_GT(calls[false], 0);
}

}  // namespace
}  // namespace dimfuzz
