#include "explain/bisect.hpp"

#include <gtest/gtest.h>

#include <string>

namespace dimfuzz {
namespace {

using Change = std::pair<std::size_t, std::size_t>;

/// One letter for each version: it passes, fails, or `-` cannot run.
Bisection over(const std::string& history, const std::vector<std::size_t>& suspects = {}) {
  return bisect(history.size(), suspects, [&](std::size_t version) {
    return history.at(version) == 'p' ? Fate::passes
           : history[version] == 'f'  ? Fate::fails
                                      : Fate::cannot_run;
  });
}

TEST(Bisect, FindsEachChangeInFewTries) {
  for (std::size_t first = 1; first < 1000; ++first) {
    const Bisection found = over(std::string(first, 'p') + std::string(1000 - first, 'f'));
    EXPECT_EQ(found.change, Change(first - 1, first));
    EXPECT_EQ(found.newest, Fate::fails);
    EXPECT_LE(found.tried, 12);
  }
}

TEST(Bisect, StepsAroundVersionsThatCannotRun) {
  EXPECT_EQ(over("--ff-f-fpp-p--").change, Change(7, 8));
  EXPECT_EQ(over("ff---pp").change, Change(1, 5));
}

TEST(Bisect, FindsABugThatCameAndWent) {
  const auto history = [](std::size_t lasted) {
    return std::string(100, 'p') + std::string(lasted, 'f') + std::string(900, 'p');
  };
  EXPECT_EQ(over(history(40)).change, Change(139, 140));
  EXPECT_EQ(over(history(1)).change, std::nullopt);
  EXPECT_EQ(over(history(1), {100}).change, Change(100, 101));
}

TEST(Bisect, SaysWhenNothingChanges) {
  EXPECT_EQ(over("-fff").change, std::nullopt);
  EXPECT_EQ(over("-fff").newest, Fate::fails);
  EXPECT_EQ(over("----").newest, Fate::cannot_run);
  EXPECT_EQ(over("").newest, Fate::cannot_run);
}

}  // namespace
}  // namespace dimfuzz
