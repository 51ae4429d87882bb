// Runs the steps between `x` and `y` again, on dual numbers that hold the target's values.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "reference/evaluate.hpp"
#include "reference/ops/backward_rule.hpp"
#include "reference/tangent_sum.hpp"
#include "reference/tape.hpp"

namespace dimfuzz::reference {
namespace {

std::int64_t count_unspecified(const Results& results) {
  std::int64_t count = 0;
  for (const Value& result : results) {
    if (const auto* tensor = std::get_if<Tensor>(&result))
      count += tensor->element_count() - tensor->specified_count();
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
    variables_ =
        tabulate(x.type(), [&](const Point& at) { return x[at].as_variable(flat_index(x.dims(), at)); });
  }

  /// The value with its tangents, or nothing if it is not computed from `x`.
  std::optional<Value> dual(const Value& value) {
    const Provenance provenance = provenance_of(value);
    if (provenance == x_) return variables_;
    const RecordedStep* origin = provenance.origin.get();
    if (origin == nullptr) return std::nullopt;
    // An op may return its operand itself, so a library cannot tell `x` from what it was computed from.
    if (std::ranges::contains(ancestors_, origin)) is_all_open_ = true;
    if (!duals_.contains(origin)) duals_[origin] = run_again(*origin);
    const Results& results = duals_[origin];
    return results.empty() ? std::nullopt : std::optional(results[provenance.place]);
  }

  /// The derivatives by each element of `x` of the sum of `y * seed`.
  [[nodiscard]] Tensor gradient_of(const Tensor& y, const Tensor& seed) {
    TangentSum sum(unused_.total(), static_cast<std::int32_t>(y.element_count()));
    for_each_point(y.dims(), {}, [&](const Point& at) {
      sum.add(partial_of(y.dtype(), seed[at], /*is_smooth=*/true), y[at].tangent());
    });
    const Number total = Number::of_int(y.dtype(), 0).with_tangent(sum.total());  // only its tangent counts
    const DType dtype = variables_.dtype();
    return tabulate({variables_.dims(), dtype}, [&](const Point& at) {
      const bool is_open = is_all_open_ || !variables_[at].is_finite();
      return is_open ? Number::unspecified(dtype)
                     : total.derivative(flat_index(variables_.dims(), at), dtype);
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
    if (has_read_padding(origin.step, inputs, results)) open_inputs(inputs);
    for (const auto& [result, held] : std::views::zip(results, origin.results)) {
      auto* tensor = std::get_if<Tensor>(&result);
      if (tensor != nullptr && is_float(tensor->dtype()))
        *tensor = with_values(std::get<Tensor>(held), *tensor, inputs);
    }
    return results;
  }

  /// The dims that the op makes are new in each run, and correspond by position.
  Tensor with_values(const Tensor& held, const Tensor& dual, const Scope& inputs) {
    std::vector<std::int64_t> flawed;
    bool has_gaps = false;
    for_each_point(held.dims(), {}, [&](const Point& at) {
      if (held[at].is_finite()) return;
      flawed.push_back(flat_index(held.dims(), at));
      has_gaps = has_gaps || never_existed(held.dims(), at);
    });
    // No op was asked for an element that never existed, so any input may have gone there.
    has_gaps ? open_inputs(inputs) : open_inputs_at(inputs, held.dims(), flawed);
    return tabulate(held.type(), [&](const Point& at) {
      Point there;
      for (const auto& [ours, theirs] : std::views::zip(held.dims(), dual.dims()))
        there.set(theirs, at[ours]);
      Number value = held[at].with_tangent(dual[there].tangent());
      multiply_by_zero(value, value.is_finite());
      return value;
    });
  }

  /// An element that has no finite value may stem from any that lies with it on the dims that both have.
  /// `cells` are flat indices over `dims`.
  void open_inputs_at(const Scope& inputs, const Dims& dims, const std::vector<std::int64_t>& cells) {
    if (cells.empty()) return;
    for (const Value& input : inputs | std::views::values) {
      const auto* tensor = std::get_if<Tensor>(&input);
      if (tensor == nullptr || !is_float(tensor->dtype())) continue;
      const Dims others = tensor->dims() - dims;
      // Cells that differ only in dims that the input neither has nor depends on open the same elements.
      Dims deciding = tensor->dims();
      for (const Dim& dim : others) deciding = deciding | dim.dependencies();
      deciding = deciding & dims;
      std::set<std::int64_t> opened;
      for (const std::int64_t cell : cells) {
        const Point at = with_flat_index({}, dims, cell);
        if (!opened.insert(flat_index(deciding, at)).second) continue;
        for (const Number& element : elements_along(*tensor, others, at))
          multiply_by_zero(element, /*is_smooth=*/false);
      }
    }
  }

  /// Going backwards, a library multiplies by slopes and values even where `y` does not use them. So what is
  /// unspecified on the way to `value` is so however `y` goes on.
  void multiply_by_zero(const Number& value, bool is_smooth) {
    unused_.add(partial_of(value.dtype(), Number::of_int(value.dtype(), 0), is_smooth), value.tangent());
  }

  void open_inputs(const Scope& inputs) { open_inputs_at(inputs, {}, {0}); }

  Provenance x_;
  std::vector<const RecordedStep*> ancestors_;
  Tensor variables_;
  bool is_all_open_ = false;
  /// The sum of all that was multiplied by 0.
  TangentSum unused_{{}, 32};
  /// Empty for a step that does not depend on `x`.
  std::map<const RecordedStep*, Results> duals_;
};

/// As if no op on the way had a shift.
Tensor linear_gradient(const Tensor& y, const Tensor& x, const Tensor& seed) {
  Differentiation by_x(x);
  const Tensor dual = std::get<Tensor>(by_x.dual(y).value_or(y));
  return by_x.gradient_of(dual, seed);
}

/// A shift is not linear in the gradient that arrives, so dual numbers cannot carry it. Each is a further
/// seed, at the operand of its op.
class Backpropagation {
 public:
  Backpropagation(const Tensor& y, const Tensor& seed) : seeds_{{y, seed}} {
    // `lineage` gives plain pointers, and a result is known by the shared one in its provenance.
    note_result(y);
    for (const RecordedStep* origin : lineage(y) | std::views::reverse) {
      std::ranges::for_each(origin->inputs | std::views::values,
                            [&](const Value& input) { note_result(input); });
      const std::optional<BackwardRule> rule = backward_rule_of(Call(origin->step, origin->inputs));
      if (!rule || !rule->shift) continue;
      Tensor shift = rule->shift_for(by(results_.at(origin)));
      seeds_.emplace_back(rule->source, std::move(shift));
    }
  }

  [[nodiscard]] Tensor by(const Tensor& x) const {
    Tensor total = linear_gradient(seeds_.front().first, x, seeds_.front().second);
    for (const auto& [y, seed] : seeds_ | std::views::drop(1)) {
      if (!std::ranges::contains(lineage(y), x.provenance.origin.get())) continue;
      const Tensor term = linear_gradient(y, x, seed);
      total = tabulate(total.type(), [&](const Point& at) { return total[at] + term[at]; });
    }
    return total;
  }

 private:
  void note_result(const Value& value) {
    if (const auto* tensor = std::get_if<Tensor>(&value))
      results_.emplace(tensor->provenance.origin.get(), *tensor);
  }

  std::vector<std::pair<Tensor, Tensor>> seeds_;
  std::map<const RecordedStep*, Tensor> results_;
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
  return {Backpropagation(y, seed).by(x)};
}

Results with_backward_rule(const Call& call) {
  const BackwardRule rule = backward_rule_of(call).value();
  const Tensor& x = rule.source;
  return {tabulate(x.type(),
                   [&](const Point& at) { return x[at].constant().with_slope(x[at], rule.scale[at]); })};
}

}  // namespace

void define_gradient(Meanings& ops) {
  ops["gradient"] = gradient;
  for (const auto* name : {"scaled_gradient", "scaled_gradient_ext", "label_smoothed_log_prob_gradient"})
    ops[name] = with_backward_rule;
  ops["stop_gradient"] = [](const Call& call) { return Results{call.tensor("source")}; };
}

}  // namespace dimfuzz::reference
