#include "reference/ops/backward_rule.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "reference/invoke.hpp"

namespace dimfuzz::reference {
namespace {

/// Without tangents, since it gets no gradient.
Tensor factor_of(const Call& call, std::string_view parameter, const Type& within) {
  const Tensor given = call.operand(call[parameter], within.dtype);
  require(given.dtype() == within.dtype && contains_all(within.dims, given.dims()),
          "'{}' must be {} and may only vary over {}", parameter, name_of(within.dtype), within.dims);
  require(std::ranges::all_of(elements_along(given, given.dims(), {}), &Number::is_finite),
          "'{}' must be finite", parameter);
  return tabulate(given.type(), [&](const Point& at) { return given[at].constant(); });
}

BackwardRule scaling(const Call& call) {
  const Tensor& x = call.tensor("source");
  return {x, factor_of(call, "scale", x.type())};
}

BackwardRule scaling_and_shift(const Call& call) {
  BackwardRule rule = scaling(call);
  const Dims& dims = rule.source.dims();
  if (call.has("shift")) rule.shift = factor_of(call, "shift", rule.source.type());
  rule.axis = call.optional_dim("scale_shift_by_sum_over_axis");
  require<MissingDim>(!rule.axis || contains(dims, *rule.axis),
                      "the tensor over {} lacks the dim to sum over", dims);
  return rule;
}

BackwardRule label_smoothing(const Call& call) {
  const Tensor& x = call.tensor("log_prob");
  const std::optional<Dim> axis = call.has("axis") ? call.dim("axis") : x.type().feature_dim;
  require(axis && axis->is_static() && contains(x.dims(), *axis), "the classes must be a static dim among {}",
          x.dims());
  const Tensor smoothing = factor_of(call, "smoothing", x.type().without({*axis}));
  std::vector<bool> takes_part(axis->largest(), true);
  for (const Term& label : call["exclude_labels"].items()) {
    const std::int64_t index = label.is<None>() ? -1 : label.as<std::int64_t>();
    require(index >= 0 && index < axis->largest() && takes_part[index],
            "'exclude_labels' must be distinct classes of dim {}", *axis);
    takes_part[index] = false;
  }
  const std::int64_t classes = std::ranges::count(takes_part, true);
  require(classes > 1, "dim {} has no other class to share with", *axis);

  const auto number = [&](std::int64_t value) { return Number::of_int(x.dtype(), value); };
  const Type type{smoothing.dims() | Dims{*axis}, x.dtype()};
  const Tensor shift = tabulate(type, [&](const Point& at) {
    return takes_part[at[*axis]] ? smoothing[at] / number(1 - classes) : number(0);
  });
  return {x, tabulate(type, [&](const Point& at) { return number(1) + number(classes) * shift[at]; }), shift,
          axis};
}

}  // namespace

Tensor BackwardRule::shift_for(const Tensor& g) const {
  const Type type{source.dims(), source.dtype()};
  if (axis) {
    const Tensor total = tensor_of("reduce_sum", {{"source", tensor_of("abs", {{"a", g}})}, {"axis", *axis}});
    return tabulate(type, [&](const Point& at) { return (*shift)[at] * total[at]; });
  }
  // Where no gradient arrives at all, a library does not go backwards through the op, and so adds nothing.
  const bool arrives = std::ranges::any_of(elements_along(g, g.dims(), {}), [](const Number& slope) {
    return slope.specified() && slope.truth();
  });
  return tabulate(type,
                  [&](const Point& at) { return arrives ? (*shift)[at] : Number::unspecified(type.dtype); });
}

std::optional<BackwardRule> backward_rule_of(const Call& call) {
  const std::string& op = call.step().op;
  if (op == "scaled_gradient") return scaling(call);
  if (op == "scaled_gradient_ext") return scaling_and_shift(call);
  if (op == "label_smoothed_log_prob_gradient") return label_smoothing(call);
  return std::nullopt;
}

}  // namespace dimfuzz::reference
