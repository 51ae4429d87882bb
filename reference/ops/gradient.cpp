// Runs the steps between `x` and `y` again, on dual numbers that hold the target's values.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "reference/evaluate.hpp"
#include "reference/tape.hpp"

namespace dimfuzz::reference {
namespace {

std::int64_t count_unspecified(const Results& results) {
  std::int64_t count = 0;
  for (const Value& result : results) {
    if (const auto* tensor = std::get_if<Tensor>(&result))
      for_each_point(tensor->dims(), {},
                     [&](const Point& at) { count += (*tensor)[at].specified() ? 0 : 1; });
  }
  return count;
}

/// Whether the step has read padding, as an op across the rows does: with numbers there, it specifies more.
bool has_read_padding(const Step& step, Scope inputs, const Results& results) {
  const std::int64_t unspecified = count_unspecified(results);
  if (unspecified == 0) return false;
  for (Value& input : inputs | std::views::values) {
    auto* tensor = std::get_if<Tensor>(&input);
    if (tensor != nullptr && is_float(tensor->dtype()))
      *tensor = tensor->padded_with(Number::of_int(tensor->dtype(), 1));
  }
  return count_unspecified(evaluate(step, inputs)) < unspecified;
}

class Differentiation {
 public:
  explicit Differentiation(const Tensor& x) : x_(x.provenance), ancestors_(lineage(x)) {
    ancestors_.pop_back();
    variables_ = tabulate(x.type(), [&](const Point& at) {
      is_open_.push_back(!x[at].is_finite());
      return x[at].as_variable(std::ssize(is_open_) - 1);
    });
  }

  /// The value with its tangents, or nothing if it is not computed from `x`.
  std::optional<Value> dual(const Value& value) {
    const Provenance provenance = provenance_of(value);
    if (provenance == x_) return variables_;
    const RecordedStep* origin = provenance.origin.get();
    if (origin == nullptr) return std::nullopt;
    // An op may return its operand itself, so a library cannot tell `x` from what it was computed from.
    if (std::ranges::contains(ancestors_, origin)) is_open_.assign(is_open_.size(), true);
    if (!duals_.contains(origin)) duals_[origin] = run_again(*origin);
    const Results& results = duals_[origin];
    return results.empty() ? std::nullopt : std::optional(results[provenance.place]);
  }

  /// The derivatives of one number by each element of `x`.
  [[nodiscard]] Tensor gradient_of(const Number& total) const {
    const DType dtype = variables_.dtype();
    return tabulate({variables_.dims(), dtype}, [&](const Point& at) {
      const Variable variable = variables_[at].tangent().slopes().front().variable;
      return is_open_[variable] ? Number::unspecified(dtype) : total.derivative(variable, dtype);
    });
  }

 private:
  Results run_again(const RecordedStep& origin) {
    Scope inputs = origin.inputs;
    bool varies = false;
    for (Value& input : inputs | std::views::values) {
      const std::optional<Value> varying = dual(input);
      varies |= varying.has_value();
      if (varying) input = *varying;
    }
    if (!varies) return {};
    Results results = evaluate(origin.step, inputs);
    // The padding of an input may have been computed from any of its elements.
    if (has_read_padding(origin.step, inputs, results)) open_inputs_at(inputs, {});
    for (const auto& [result, held] : std::views::zip(results, origin.results)) {
      auto* tensor = std::get_if<Tensor>(&result);
      if (tensor != nullptr && is_float(tensor->dtype()))
        *tensor = with_values(std::get<Tensor>(held), *tensor, inputs);
    }
    return results;
  }

  /// The dims that the op makes are new in each run, and correspond by position.
  Tensor with_values(const Tensor& held, const Tensor& dual, const Scope& inputs) {
    for_each_point(held.dims(), {}, [&](const Point& at) {
      // No op was asked for an element that never existed, so any input may have gone there.
      if (!held[at].is_finite()) open_inputs_at(inputs, never_existed(held.dims(), at) ? Point{} : at);
    });
    return tabulate(held.type(), [&](const Point& at) {
      Point there;
      for (const auto& [ours, theirs] : std::views::zip(held.dims(), dual.dims()))
        there.set(theirs, at[ours]);
      const Number element = dual[there];
      // Going backwards, a library multiplies by such slopes and values even where `y` does not use them.
      for (const Slope& slope : element.tangent().slopes()) {
        if (!slope.specified() || !held[at].is_finite()) is_open_[slope.variable] = true;
      }
      return held[at].with_tangent(element.tangent());
    });
  }

  /// An element that has no finite value may stem from any that lies with it on the dims that both have.
  void open_inputs_at(const Scope& inputs, const Point& at) {
    for (const Value& input : inputs | std::views::values) {
      const auto* tensor = std::get_if<Tensor>(&input);
      if (tensor == nullptr || !is_float(tensor->dtype())) continue;
      Dims others = tensor->dims();
      std::erase_if(others, [&](const Dim& dim) { return at.has(dim); });
      for (const Number& element : elements_along(*tensor, others, at)) {
        for (const Slope& slope : element.tangent().slopes()) is_open_[slope.variable] = true;
      }
    }
  }

  Provenance x_;
  std::vector<const RecordedStep*> ancestors_;
  Tensor variables_;
  /// By variable: whether its gradient is unspecified, however `y` goes on.
  std::vector<bool> is_open_;
  /// Empty for a step that does not depend on `x`.
  std::map<const RecordedStep*, Results> duals_;
};

Results gradient(const Call& call) {
  const Tensor& x = call.tensor("x");
  const Tensor& y = call.tensor("y");
  require(x.provenance.origin != nullptr,
          "'x' must have requires_grad, or be computed from a tensor that has");
  const Tensor seed = call.operand(call.has("seed") ? call["seed"] : Term{1}, y.dtype());
  require(seed.dtype() == y.dtype() && contains_all(y.dims(), seed.dims()),
          "'seed' must be {} and may only vary over {}", name_of(y.dtype()), y.dims());
  require(std::ranges::all_of(elements_along(seed, seed.dims(), {}), &Number::is_finite),
          "'seed' must be finite");

  Differentiation by_x(x);
  const Tensor dual = std::get<Tensor>(by_x.dual(y).value_or(y));
  const Number zero = Number::of_int(y.dtype(), 0);
  Number total = zero;  // only its tangent counts
  for_each_point(y.dims(), {}, [&](const Point& at) {
    total = total.with_slope(zero.with_tangent(dual[at].tangent()), seed[at]);
  });
  return {by_x.gradient_of(total)};
}

}  // namespace

void define_gradient(Meanings& ops) {
  ops["gradient"] = gradient;
  ops["stop_gradient"] = [](const Call& call) { return Results{call.tensor("source")}; };
}

}  // namespace dimfuzz::reference
