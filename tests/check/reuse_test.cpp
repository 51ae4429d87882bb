#include <gtest/gtest.h>

#include "check/check.hpp"
#include "edit/refit.hpp"
#include "generate/generate.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "tests/fixtures/faulty_target.hpp"

namespace dimfuzz {
namespace {

auto outline_of(const Verdict& verdict) {
  std::vector<std::string> details;
  details.reserve(verdict.failures.size());
  for (const Failure& failure : verdict.failures) details.push_back(failure.detail);
  const Tally& tally = verdict.tally;
  return std::tuple(details, tally.steps_checked, tally.elements, tally.elements_unspecified, tally.skipped);
}

TEST(Reuse, ChangesNoVerdict) {
  FaultyTarget target;
  target.skip_mask_in("reduce_sum");
  std::size_t failures = 0;
  for (int number = 0; number < 1500; ++number) {
    Choices choices(1, number);
    const ValidCase drawn =
        draw_case(choices, number % 10 == 0 ? ops_named({"reduce_sum", "add"}) : ops_named());
    const Verdict verdict = examine(target, drawn.program, drawn.results, Observe::every_step);
    ASSERT_EQ(outline_of(verdict), outline_of(examine(target, drawn.program))) << print(drawn.program);
    failures += verdict.failures.size();
  }
  EXPECT_GT(failures, 0);
}

TEST(Reuse, EndsWhereTheTargetRoundsInItsOwnWay) {
  FaultyTarget target;
  target.tamper = [](const Case& program, std::size_t index, Trace& trace) {
    if (program.steps[index].op == "tensor") return;
    auto& tensor = std::get<RawTensor>(std::get<Returned>(trace.steps[index]).results.front());
    double& element = std::get<std::vector<double>>(tensor.data).front();
    element = std::nextafter(element, 2 * element);
  };
  // `neg` is exact, so it is right only for the `y` that the target really had.
  const ValidCase valid = refit(parse("x = tensor([], 'float64', 0.5)\ny = tanh(x)\nz = neg(y)")).value();
  const Verdict verdict = examine(target, valid.program, valid.results, Observe::every_step);
  EXPECT_EQ(verdict.tally.steps_checked, 2);
  EXPECT_TRUE(verdict.failures.empty());
}

}  // namespace
}  // namespace dimfuzz
