// The reference's dual numbers against finite differences of its own values.
#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"
#include "reference/evaluate.hpp"
#include "reference/tape.hpp"
#include "tests/properties/samples.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

constexpr double nudge = 1e-6;
constexpr std::int64_t elements_per_gradient = 4;

std::vector<Number> elements(const Tensor& x) { return elements_along(x, x.dims(), {}); }

/// The last step of a case, which is a `gradient`, as a function of the literal that is its `x`.
class Differences {
 public:
  explicit Differences(Case program) : program_(std::move(program)), gradient_(program_.steps.back()) {
    program_.steps.pop_back();
    for (const Step& step : program_.steps) advance(step, scope_);
    const Call call(gradient_, scope_);
    const Tensor& y = call.tensor("y");
    const Tensor seed = call.operand(call.has("seed") ? call["seed"] : Term{1}, y.dtype());
    for_each_point(y.dims(), {}, [&](const Point& at) { weights_.push_back(seed[at].real()); });
  }

  [[nodiscard]] std::vector<Number> dual() const {
    return elements(std::get<Tensor>(evaluate(gradient_, scope_).front()));
  }

  /// Nothing at a kink or jump, where the two sides disagree, or in rounding noise, where two step sizes do.
  [[nodiscard]] std::optional<double> slope(std::int64_t element) const try {
    const double middle = total(element, 0);
    const double left = (middle - total(element, -nudge)) / nudge;
    const double right = (total(element, nudge) - middle) / nudge;
    const double wide = (total(element, 7 * nudge) - total(element, -7 * nudge)) / (14 * nudge);
    const bool is_smooth =
        std::max(std::abs(left - right), std::abs(left - wide)) < 1e-4 * (1 + std::abs(left)) &&
        std::abs(middle) < 1e4;
    return is_smooth ? std::optional((left + right) / 2) : std::nullopt;
  } catch (const Invalid&) {
    return std::nullopt;
  }

 private:
  /// Nothing is rounded to its dtype, so that float32 steps have a double's digits too.
  [[nodiscard]] double total(std::int64_t element, double shift) const {
    Scope scope;
    for (const Step& step : program_.steps) {
      Results results = evaluate(step, scope);
      if (step.op == "tensor" && gradient_["x"] == named(step.results.front())) {
        const Tensor x = std::get<Tensor>(results.front());
        std::int64_t index = 0;
        results.front() = tabulate(x.type(), [&](const Point& at) {
          return index++ == element ? Number::computed(x.dtype(), x[at].real() + shift, 0, 0) : x[at];
        });
      }
      assign(step, results, scope);
    }
    const std::vector<Number> y = elements(Call(gradient_, scope).tensor("y"));
    require(y.size() == weights_.size() && std::ranges::all_of(y, &Number::is_finite), "y has no sum");
    double sum = 0;
    for (const auto& [value, weight] : std::views::zip(y, weights_)) sum += value.real() * weight;
    return sum;
  }

  Case program_;
  Step gradient_;
  Scope scope_;
  std::vector<double> weights_;
};

/// These give another gradient than their values have, or round to float32, which swallows a nudge.
bool hides_slope(const Step& step) {
  return step.op == "cast" || (step.op.contains("gradient") && !step.results.empty());
}

/// Returns how many slopes other than 0 were compared.
int compare_gradients(const Case& program) {
  int compared = 0;
  for (const auto& [index, step] : std::views::enumerate(program.steps)) {
    if (step.op != "gradient" || is_to_be_refused(program, index)) continue;
    const Case needed = ancestry(program, index);
    if (std::ranges::count_if(needed.steps, hides_slope) > 1) continue;
    const Differences differences(needed);
    const std::vector<Number> dual = differences.dual();
    for (const auto& [element, slope] :
         std::views::enumerate(dual) | std::views::take(elements_per_gradient)) {
      const std::optional<double> difference = slope.specified() ? differences.slope(element) : std::nullopt;
      if (!difference) continue;
      EXPECT_NEAR(slope.real(), *difference, 1e-3 * (1 + std::abs(*difference)))
          << "element " << element << " of\n"
          << print(needed);
      compared += std::abs(*difference) > 1e-2 ? 1 : 0;
    }
  }
  return compared;
}

RC_GTEST_PROP(DualNumbers, EqualFiniteDifferencesThroughChains, (std::uint64_t seed)) {
  Choices choices(seed);
  int compared = 0;
  for (int tries = 0; tries < 20 && compared == 0; ++tries)
    compared = compare_gradients(generate(choices, ops_named()));
  RC_PRE(compared > 0);
  RC_ASSERT(!testing::Test::HasFailure());
}

TEST(DualNumbers, EqualFiniteDifferencesInEveryOp) {
  for (const OpSchema* op : ops_named()) {
    if (!op->has_gradient || hides_slope({{"y"}, std::string(op->name)})) continue;
    int compared = 0;
    for (int number = 0; number < 2000 && compared < 10; ++number) {
      Choices choices(1, number);
      compared += compare_gradients(generate(choices, {op, &schema_of("gradient")}));
    }
    EXPECT_GE(compared, 10) << op->name;
  }
}

}  // namespace
}  // namespace dimfuzz
