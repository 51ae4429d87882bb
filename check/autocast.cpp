#include "check/autocast.hpp"

#include <algorithm>
#include <cmath>

#include "edit/modules.hpp"
#include "reference/evaluate.hpp"
#include "reference/tape.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

bool has_input_of(DType dtype, const Step& step, const Scope& scope) {
  return std::ranges::any_of(step.inputs(), [&](const std::string& name) {
    const auto* tensor = std::get_if<Tensor>(&scope.at(name));
    return tensor != nullptr && tensor->dtype() == dtype;
  });
}

/// A float32 that a library may or may not round to the half dtype.
Number lowered(const Number& x, DType half) {
  if (!x.is_finite() || rounded_to(half, x.real()) == x.real()) return x.to(half);
  return Number::computed(half, x.real(), 0, std::abs(rounded_to(half, x.real()) - x.real()));
}

/// With the same value and bound.
Number as_float32(const Number& x) {
  if (x.error() == 0 || !x.is_finite()) return x.to(DType::float32);
  return Number::computed(DType::float32, x.real(), 0, x.error());
}

Tensor as_float32(const Tensor& x) {
  Tensor wide =
      tabulate(x.type().holding(DType::float32), [&](const Point& at) { return as_float32(x[at]); });
  wide.is_also_right = x.is_also_right;
  wide.objection = x.objection;
  wide.padding = x.padding;
  return wide;
}

}  // namespace

bool is_open_to_autocast(const Step& step, const Scope& scope, DType half) {
  switch (schema_of(step.op).autocast) {
    case Autocast::keeps:
      return false;
    case Autocast::lowers:
      return has_input_of(DType::float32, step, scope);
    case Autocast::widens:
      return has_input_of(half, step, scope);
  }
  std::unreachable();
}

Results evaluate_under_autocast(const Step& step, const Scope& scope, DType half,
                                std::optional<DType> returned) {
  const bool lowers = schema_of(step.op).autocast == Autocast::lowers;
  Scope inputs;
  for (const std::string& name : step.inputs()) {
    Value& input = inputs.emplace(name, scope.at(name)).first->second;
    const auto* x = std::get_if<Tensor>(&input);
    if (lowers && x != nullptr && x->dtype() == DType::float32)
      input = tabulate(x->type().holding(half), [&](const Point& at) { return lowered((*x)[at], half); });
  }
  Results results = evaluate(step, inputs);
  for (Value& result : results) {
    const auto* y = std::get_if<Tensor>(&result);
    if (returned == DType::float32 && y != nullptr && y->dtype() == half) result = as_float32(*y);
  }
  return results;
}

std::optional<std::string_view> why_unbounded_under_autocast(const Case& program, std::size_t index,
                                                             const Scope& scope, DType half) {
  const Step& step = program.steps[index];
  if (!schema_of(step.op).is_op()) return std::nullopt;
  if (has_input_of(half == DType::float16 ? DType::bfloat16 : DType::float16, step, scope))
    return "autocast does not mix the two half dtypes";
  if (const auto module = module_of(program, index);
      module && schema_of(program.steps[*module].op).autocast != Autocast::keeps)
    return "the reference has no bounds for a module with matrix products under autocast";
  const auto is_open = [&](const RecordedStep* earlier) {
    return is_open_to_autocast(earlier->step, earlier->inputs, half);
  };
  if (step.op == "gradient" && std::ranges::any_of(lineage(scope.at(step["y"].as<Name>().text)), is_open))
    return "the reference has no bounds for a gradient through an op that autocast changes";
  return std::nullopt;
}

}  // namespace dimfuzz
