#include "check/base.hpp"

#include <gtest/gtest.h>

#include "check/check.hpp"
#include "explain/finding.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "tests/fixtures/faulty_target.hpp"

namespace dimfuzz {
namespace {

using enum BaseStatus;

std::function<void(RawTensor&)> scaled(double factor) {
  return [=](RawTensor& y) {
    for (double& element : std::get<std::vector<double>>(y.data)) element *= factor;
  };
}

class AgainstBase : public testing::Test {
 protected:
  BaseStatus status() {
    Verdict verdict = examine(target, chain);
    verdict.failures.append_range(verdict.refusals);
    return BaseComparison(target, base).status_of(chain, verdict.failures.at(0));
  }

  FaultyTarget target;
  FaultyTarget base;
  const Case chain = parse("n = dim(2)\nx = tensor([n], 'float64', [1, 2])\ny = neg(x)\nz = exp(y)");
};

TEST_F(AgainstBase, AWrongValueIsARegressionChangedOrOld) {
  target.tamper_with("exp", scaled(2));
  EXPECT_EQ(status(), regression);
  base.tamper_with("exp", scaled(3));
  EXPECT_EQ(status(), changed);
  base.answer("exp", Exception{"Oops"});
  EXPECT_EQ(status(), changed);
  base.tamper_with("exp", scaled(2 + 1e-9));
  EXPECT_EQ(status(), old);
}

TEST_F(AgainstBase, ARoundingErrorIsLikeAnotherAndUnlikeAGrossOne) {
  base.tamper_with("exp", scaled(1 + 1e-8));
  target.tamper_with("exp", scaled(1 - 1e-7));
  EXPECT_EQ(status(), old);
  target.tamper_with("exp", scaled(1 + 1e-4));
  EXPECT_EQ(status(), changed);
}

TEST_F(AgainstBase, AnExceptionStaysOldWhenItsFunctionIsRenamed) {
  base.answer("exp", Exception{"Oops", "helper", "no such thing"});
  target.answer("exp", Exception{"Oops", "_renamed", "no such thing"});
  EXPECT_EQ(status(), old);
  target.answer("exp", Exception{"NameError", "helper", "no such thing"});
  EXPECT_EQ(status(), changed);
}

TEST_F(AgainstBase, AFaultInANewOpIsARegression) {
  target.tamper_with("exp", scaled(2));
  base.tamper_with("exp", scaled(2));
  base.offered.ops.erase("exp");
  EXPECT_EQ(status(), regression);
}

TEST_F(AgainstBase, LooksPastAnEarlierStepThatTheBaseGetsWrongOrLacks) {
  target.tamper_with("exp", scaled(2));
  base.answer("neg", Exception{"FixedSince"});
  EXPECT_EQ(status(), regression);
  base.answer("neg", Died{false, "signal 11"});
  EXPECT_EQ(status(), regression);
  base.tamper_with("exp", scaled(2));
  base.offered.ops.erase("neg");
  EXPECT_EQ(status(), old);
}

TEST_F(AgainstBase, ARefusalIsARegressionOnlyWhereTheBaseIsRight) {
  target.offered.refusals = base.offered.refusals = {{"exp", "NotImplementedError", "", "not offered"}};
  target.answer("exp", Exception{"NotImplementedError"});
  EXPECT_EQ(status(), regression);
  base.answer("exp", Exception{"NotImplementedError"});
  EXPECT_EQ(status(), old);
  base.offered.ops.erase("exp");
  EXPECT_NE(status(), regression);
}

TEST_F(AgainstBase, ABugThatTheBaseShowsOnlyNowAndThenIsOld) {
  int runs = 0;
  target.answer("exp", Exception{"Oops"});
  base.answer("exp", Exception{"Oops"}, [&](const Case&) { return ++runs % 4 == 0; });
  const Failure failure = examine(target, chain).failures.at(0);
  EXPECT_EQ(BaseComparison(target, base).status_of(chain, failure), regression);
  EXPECT_EQ(BaseComparison(target, base).confirmed_status_of(chain, failure), old);
}

TEST_F(AgainstBase, ShrinkingDoesNotSlideIntoAnOldBug) {
  const auto is_scalar = [](const Case& program) { return print(program).contains("tensor([],"); };
  target.answer("exp", Exception{"Oops"});
  base.answer("exp", Exception{"Oops"}, is_scalar);
  const Failure failure = examine(target, chain).failures.at(0);
  EXPECT_TRUE(is_scalar(investigate(target, chain, failure).program));

  BaseComparison sides(target, base);
  const Finding finding = investigate(target, chain, failure, std::nullopt, &sides);
  EXPECT_EQ(finding.status, regression);
  EXPECT_FALSE(is_scalar(finding.program));
  EXPECT_FALSE(print(finding.program).contains("neg"));
}

TEST_F(AgainstBase, AnOldBugThatNeedsAnEarlierCaseIsOld) {
  std::map<const FaultyTarget*, bool> is_poisoned;
  for (FaultyTarget* side : {&target, &base}) {
    side->on_restart = [&, side] { is_poisoned[side] = false; };
    side->tamper = [&, side](const Case& program, std::size_t index, Trace& trace) {
      if (program.steps[index].op == "dim_mul") is_poisoned[side] = true;
      if (program.steps[index].op == "exp" && is_poisoned[side]) trace.steps[index] = Exception{"Stale"};
    };
  }
  std::vector earlier{parse("a = dim(2)\nb = dim_mul(a, 2)")};
  examine(target, earlier[0]);
  BaseComparison sides(target, base);
  const Finding finding = investigate(target, chain, examine(target, chain).failures.at(0),
                                      CaseHistory{[&] { return earlier; }}, &sides);
  EXPECT_EQ(finding.status, old);
  EXPECT_FALSE(finding.is_flaky);
}

TEST_F(AgainstBase, ABaseThatCannotHoldATensorIsRefused) {
  require_working(base);
  base.answer("tensor", Exception{"Oops"});
  EXPECT_THROW(require_working(base), TargetError);
}

TEST_F(AgainstBase, NamesTheOpsAndParametersThatAreGone) {
  EXPECT_TRUE(missing_ops(target.offered, base.offered).empty());
  target.offered.ops.erase("exp");
  target.offered.ops.at("softmax").erase("use_mask");
  const std::vector<Failure> missing = missing_ops(target.offered, base.offered);
  ASSERT_EQ(missing.size(), 2);
  EXPECT_EQ(missing[0].symptom, (Symptom{"exp", FailureKind::missing}));
  EXPECT_EQ(missing[1].symptom, (Symptom{"softmax", FailureKind::missing, "use_mask"}));
  EXPECT_TRUE(missing_ops(base.offered, target.offered).empty());
}

}  // namespace
}  // namespace dimfuzz
