#include "check/expect.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "check/compare.hpp"
#include "edit/edit.hpp"
#include "lang/print.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;
using enum FailureKind;

double tolerance(const Number& expected) {
  return expect_tolerance_of(expected.dtype()) * std::max(1.0, std::abs(expected.real()));
}

bool matches(const Number& expected, const Number& held, double atol) {
  if (!expected.specified()) return true;
  if (!held.specified()) return false;
  return expected.admits(held) ||
         (is_float(held.dtype()) && std::isfinite(expected.real()) &&
          std::abs(expected.real() - held.real()) <= std::max(atol, tolerance(expected)));
}

std::optional<Mismatch> compare_type(const Call& call, const Type& type) {
  const auto differs = [&](std::string_view field, const Term& held) -> std::optional<Mismatch> {
    return Mismatch{wrong_type, "", fmt::format("{} is {}, not {}", field, print(held), print(call[field]))};
  };
  if (!same_set(type.dims, call.dims("dims"))) return differs("dims", names_of(type.dims));
  if (call.dtype("dtype", type.dtype) != type.dtype)
    return differs("dtype", {std::string(name_of(type.dtype))});
  for (const auto& [field, dim] :
       {std::pair{"sparse_dim", type.sparse_dim}, {"feature_dim", type.feature_dim}}) {
    if (call.is_given(field) && call.optional_dim(field) != dim) {
      return differs(field, dim ? named(dim->name()) : Term{});
    }
  }
  return std::nullopt;
}

std::optional<Mismatch> compare_values(const Call& call, const Tensor& held, FailureKind kind) {
  const Dims dims = call.dims("dims");
  const double atol = call.has("atol") ? call.number("atol", DType::float64).real() : 0;
  require(atol >= 0 && std::isfinite(atol), "atol must be finite, and not below 0");
  std::optional<Mismatch> first;
  try {
    const Tensor expected = from_values({dims, held.dtype()}, call["values"]);
    for_each_point(dims, {}, [&](const Point& at) {
      if (first || matches(expected[at], held[at], atol)) return;
      if (held.is_also_right && held[at].specified() && held.is_also_right(at, expected[at])) return;
      const std::string element = held[at].specified() ? print(held[at].term()) : "unspecified";
      first = {kind, "",
               fmt::format("{}it is {}, not {}", locate(dims, at), element, print(expected[at].term()))};
    });
  } catch (const WrongLength& misfit) {
    return Mismatch{wrong_size, "", misfit.what()};
  }
  return first;
}

/// Past this error bound, a value says too little to be written down.
constexpr double widest_bound = 0.05;

bool has_one_right_value(const Tensor& right, const Point& at) {
  return right[at].specified() && rivals_of(right, at).empty();
}

bool needs_atol(const Number& element) { return element.error() > tolerance(element) / 2; }

/// Sets the values, and the power of ten that their error bounds need as `atol`, if they need one.
void set_values(Step& expect, const Tensor& right, const Dims& order) {
  double widest = 0;
  const auto written = [&](const Point& at) {
    const Number element = right[at];
    if (!has_one_right_value(right, at) || (needs_atol(element) && element.error() > widest_bound))
      return named(std::string(placeholder));
    if (needs_atol(element)) widest = std::max(widest, element.error());
    return element.term();
  };
  expect.set("values", nest(order, written));
  if (widest > 0) expect.set("atol", {1 / std::pow(10, std::floor(-std::log10(2 * widest)))});
}

}  // namespace

Term::List rivals_of(const Tensor& right, const Point& at) {
  Term::List rivals;
  if (!right.is_also_right || !right.type().sparse_dim) return rivals;
  const Number element = right[at];
  for (std::int64_t other = 0; other < right.type().sparse_dim->largest(); ++other) {
    if (other != element.integer() && right.is_also_right(at, Number::of_int(element.dtype(), other)))
      rivals.emplace_back(other);
  }
  return rivals;
}

bool can_be_stated(const Tensor& right, const Point& at) {
  return has_one_right_value(right, at) && !needs_atol(right[at]);
}

std::optional<Failure> check_expect(const Case& program, std::size_t index, const Scope& scope,
                                    std::string_view holder) {
  const Step& step = program.steps[index];
  const Call call(step, scope);
  const bool is_dim = call.is_dim(step["x"]);
  const Tensor& held = is_dim ? call.dim("x").sizes() : call.tensor("x");
  std::optional<Mismatch> wrong = compare_type(call, held.type());
  if (!wrong) wrong = compare_values(call, held, is_dim ? wrong_size : wrong_value);
  if (!wrong) return std::nullopt;

  const Step& maker = program.steps[definition_of(program, step["x"].as<Name>().text)];
  return Failure{index,
                 {maker.op, wrong->kind, std::string(expect_site)},
                 fmt::format("{} does not meet this: {}", holder, wrong->detail)};
}

std::vector<Step> write_expects(const Step& step, const Results& results, const Scope& scope) {
  std::vector<Step> expects;
  for (const auto& [name, value] : std::views::zip(step.results, results)) {
    if (std::holds_alternative<Handle>(value)) continue;
    const auto* dim = std::get_if<Dim>(&value);
    const Tensor& right = *elements_of(value);
    const Dims order = nesting_order(right.dims());
    Step expect{.op = "expect"};
    expect.set("x", named(name));
    expect.set("dims", names_of(order));
    set_values(expect, right, order);
    if (dim == nullptr && !right.is_width_open) expect.set("dtype", {std::string(name_of(right.dtype()))});
    if (const auto& sparse = right.type().sparse_dim; sparse && !right.is_sparse_dim_open)
      expect.set("sparse_dim", named(sparse->name()));
    if (const auto& feature = right.type().feature_dim) expect.set("feature_dim", named(feature->name()));
    // A name that was discarded or dropped cannot be spoken of.
    if (std::ranges::all_of(expect.inputs(),
                            [&](const std::string& input) { return scope.contains(input); })) {
      expects.push_back(std::move(expect));
    }
  }
  return expects;
}

}  // namespace dimfuzz
