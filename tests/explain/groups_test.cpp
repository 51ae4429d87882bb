#include "explain/groups.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>

#include "lang/parse.hpp"

namespace dimfuzz {
namespace {

using enum FailureKind;
using Ids = std::vector<std::vector<std::string>>;

class Groups : public testing::Test {
 protected:
  /// Each has a longer case than those before it.
  StoredFinding& add(const std::string& op, FailureKind kind, const std::vector<std::string>& needs = {}) {
    text_ += "dim(1)\n";
    StoredFinding& finding = findings_.emplace_back();
    finding.id = op;
    finding.program = parse(text_);
    finding.failure.symptom = {op, kind};
    for (const std::string& need : needs) finding.needs.emplace_back(need);
    return finding;
  }

  Ids ids() {
    const auto of = [](const std::vector<StoredFinding>& findings) {
      Ids all;
      for (const Group& group : groups_of(findings))
        all.emplace_back(std::from_range, group | std::views::transform(&StoredFinding::id));
      return all;
    };
    EXPECT_EQ(of(findings_), of({findings_.rbegin(), findings_.rend()}));
    return of(findings_);
  }

 private:
  std::string text_;
  std::vector<StoredFinding> findings_;
};

TEST_F(Groups, FollowTheChangeThatBroughtThemWhateverElseTheyShare) {
  add("exp", wrong_value).cause = {"a.py:1", {1}, {1}};
  add("softmax", raised).cause = {"a.py:1"};
  add("tanh", wrong_value).cause = {"a.py:9", {1}, {1}};
  EXPECT_EQ(ids(), (Ids{{"exp", "softmax"}, {"tanh"}}));
}

TEST_F(Groups, TakeInACallerThatRunsTheSuspectLinesAndHasTheNeeds) {
  add("reduce_sum", wrong_value, {"ragged", "use_mask=True"}).cause = {"", {1, 2, 3}, {2, 3}};
  add("moments", wrong_gradient, {"ragged", "order"}).cause = {"", {2, 3, 4}, {4}};
  add("normalize", wrong_value, {"order"}).cause = {"", {2, 3, 5}, {5}};
  add("softmax", wrong_value, {"ragged"}).cause = {"", {2, 6}, {6}};
  EXPECT_EQ(ids(), (Ids{{"reduce_sum", "moments"}, {"normalize"}, {"softmax"}}));
}

TEST_F(Groups, TakeInAnExceptionWhoseTracebackGoesThroughTheLeads) {
  const Place raising{"a.py", 1, "f"};
  const Place op{"b.py", 2, "gather"};
  add("gather", raised).where = {raising, op};
  add("window", raised).where = {raising, op, {"c.py", 3, "window"}};
  add("slice", raised).where = {raising, {"b.py", 9, "slice"}};
  add("split", raised).where = {raising, op};
  EXPECT_EQ(ids(), (Ids{{"gather", "window"}, {"slice"}, {"split"}}));
}

TEST_F(Groups, HideNoGrossErrorUnderARoundingErrorAndPutMajorOnesFirst) {
  StoredFinding& rounding = add("exp", wrong_value);
  rounding.cause = {"", {1}, {1}};
  rounding.failure.error.is_rounding = true;
  add("softmax", wrong_value).cause = {"", {1}, {1}};
  add("slice", raised);
  EXPECT_EQ(ids(), (Ids{{"softmax"}, {"slice"}, {"exp"}}));
}

TEST_F(Groups, HideNoNewFindingUnderAKnownOne) {
  StoredFinding& known = add("exp", wrong_value);
  known.cause = {"", {1}, {1}};
  known.is_known = true;
  add("softmax", wrong_value).cause = {"", {1}, {1}};
  EXPECT_EQ(ids().size(), 2);
}

}  // namespace
}  // namespace dimfuzz
