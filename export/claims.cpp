#include "export/claims.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "check/autocast.hpp"
#include "check/expect.hpp"
#include "export/tolerance.hpp"
#include "reference/evaluate.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;
using enum Claim::About;

/// An element whose bound is wider is left open, so that it does not loosen the others.
double loosest(DType dtype) { return is_half(dtype) ? 1e-1 : 1e-2; }

/// For results whose inputs were rounded already.
double tolerance_after_rounding(DType dtype) {
  constexpr double tightest = 1e-9;
  return std::max(tightest, std::pow(10.0, std::ceil(std::log10(10 * facts_of(dtype).epsilon))));
}

/// A power of ten, or 0.
double tolerance_of(const Tensor& right) {
  double worst = 0;
  for_each_point(right.dims(), {}, [&](const Point& at) {
    if (const double error = error_bound(right[at]); error <= loosest(right.dtype()))
      worst = std::max(worst, error);
  });
  return worst == 0 ? 0 : std::pow(10.0, std::ceil(std::log10(worst)));
}

Number element_at(const Tensor& right, const Point& at) {
  return right.padding && !is_inside(right.dims(), at) ? right.padding(at) : right[at];
}

bool is_claimed(const Number& element) {
  return element.specified() && error_bound(element) <= loosest(element.dtype());
}

Term cell_of(const Tensor& right, const Point& at) {
  const Number element = element_at(right, at);
  if (!is_claimed(element)) return {};
  Term::List choices = is_inside(right.dims(), at) ? rivals_of(right, at) : Term::List();
  if (choices.empty()) return element.term();
  choices.insert(choices.begin(), element.term());
  return {choices};
}

Dims as_list(const std::optional<Dim>& dim) { return dim ? Dims{*dim} : Dims{}; }

}  // namespace

Array array_of(const Dims& order, const std::function<Term(const Point&)>& cell) {
  Array array{order | std::views::transform(&Dim::largest) | std::ranges::to<std::vector>()};
  for_each_cell(order, {}, [&](const Point& at) { array.cells.push_back(cell(at)); });
  return array;
}

Results Claimant::advance(const Step& step) {
  const Results results = evaluate(step, scope_);
  const auto is_autocast_result = [&](const std::string& name) { return autocast_results_.contains(name); };
  if (std::ranges::any_of(step.inputs(), is_autocast_result))
    autocast_results_.insert(step.results.begin(), step.results.end());
  bind(step, results);
  return results;
}

Results Claimant::advance_under_autocast(const Step& step, DType half, std::optional<DType> returned) {
  const Results results = evaluate_under_autocast(step, scope_, half, returned);
  autocast_results_.insert(step.results.begin(), step.results.end());
  bind(step, results);
  return results;
}

void Claimant::bind(const Step& step, const Results& results) {
  double inherited = 0;
  double unbounded = 0;
  for (const std::string& input : step.inputs()) {
    inherited = std::max(inherited, tolerances_[input]);
    // The bound of a gradient takes in the rounding of the op that made `y`.
    const bool is_run_again = step.op == "gradient" && step["y"] == named(input);
    unbounded = std::max(unbounded, (is_run_again ? inherited_ : tolerances_)[input]);
  }
  for (const auto& [name, value] : std::views::zip(step.results, results)) {
    double& tolerance = tolerances_[name] = inherited;
    inherited_[name] = unbounded;
    const auto* tensor = std::get_if<Tensor>(&value);
    // A module's state hides the rounding in it.
    if (std::holds_alternative<Handle>(value)) tolerance = tolerance_after_rounding(DType::float32);
    if (tensor == nullptr || !is_float(tensor->dtype()) || step.op == "tensor") continue;
    if (unbounded > 0) inherited_[name] = std::max(unbounded, tolerance_after_rounding(tensor->dtype()));
    tolerance = std::max(
        {inherited, tolerance_of(*tensor), inherited > 0 ? tolerance_after_rounding(tensor->dtype()) : 0});
  }
  assign(step, stored(results), scope_);
}

std::vector<std::string> Claimant::names_of(const Dims& dims) const {
  std::vector<std::string> names;
  for (const Dim& dim : dims) {
    std::set<std::string> bound;
    for (const auto& [name, value] : scope_) {
      if (const auto* other = std::get_if<Dim>(&value); other != nullptr && *other == dim) bound.insert(name);
    }
    if (!bound.empty()) names.push_back(bound.contains(dim.name()) ? dim.name() : *bound.begin());
  }
  return names;
}

std::optional<Claim> Claimant::elements(Claim::About about, const std::string& name,
                                        const Tensor& right) const {
  const Dims order = nesting_order(right.dims());
  Claim claim{about, name, names_of(order), array_of(order, std::bind_front(cell_of, right))};
  if (claim.dims.size() != order.size()) return std::nullopt;
  if (is_float(right.dtype())) claim.tolerance = std::max(tolerances_.at(name), tolerance_of(right));
  if (claim.tolerance > 0) claim.tolerance = std::max(claim.tolerance, ordinary_tolerance(right.dtype()));
  return claim;
}

std::vector<Claim> Claimant::brief(const std::string& name, const Value& right) const {
  const auto* tensor = std::get_if<Tensor>(&right);
  const std::optional<Claim> claim = tensor != nullptr ? elements(values, name, *tensor) : std::nullopt;
  if (!claim || std::ranges::all_of(claim->array.cells, &Term::is<None>)) return {};
  return {*claim};
}

std::vector<Claim> Claimant::full(const std::string& name, const Value& right,
                                  const std::optional<Symptom>& failure) const {
  const Symptom symptom = failure.value_or(Symptom{});
  if (const auto* dim = std::get_if<Dim>(&right)) return of_dim(name, *dim, symptom);
  if (const auto* tensor = std::get_if<Tensor>(&right)) return of_tensor(name, *tensor, symptom);
  return {};
}

std::vector<Claim> Claimant::of_dim(const std::string& name, const Dim& right, const Symptom& failure) const {
  if (const std::vector<std::string> first = names_of({right}); first.front() != name)
    return {{same_dim, name, first}};
  std::vector<Claim> claims;
  if (failure.site == equality_site) {
    Claim& claim = claims.emplace_back(other_dim, name);
    for (const auto& [other, value] : scope_) {
      const auto* dim = std::get_if<Dim>(&value);
      if (dim != nullptr && !same_values(dim->sizes(), right.sizes())) claim.dims.push_back(other);
    }
    std::ranges::sort(claim.dims);
  }
  if ((failure.site == "largest" || failure.kind == FailureKind::raised) && !right.is_open())
    claims.push_back({.about = largest, .subject = name, .array{{}, {Term{right.largest()}}}});
  if (auto claim = elements(sizes, name, right.sizes())) claims.push_back(*std::move(claim));
  return claims;
}

std::vector<Claim> Claimant::of_tensor(const std::string& name, const Tensor& right,
                                       const Symptom& failure) const {
  const std::optional<Claim> cells = elements(values, name, right);
  std::vector<Claim> claims;
  if (cells) claims.emplace_back(dims, name, cells->dims);
  const std::vector<Claim> specified = brief(name, right);
  if (cells && (specified.empty() || failure.kind == FailureKind::wrong_size))
    claims.emplace_back(shape, name, cells->dims, Array{cells->array.shape});
  if (!right.is_width_open && (!autocast_results_.contains(name) || failure.site == "dtype"))
    claims.push_back({.about = dtype, .subject = name, .dtype = std::string(name_of(right.dtype()))});
  claims.append_range(specified);

  const auto claim_field = [&](Claim::About field, const std::optional<Dim>& dim, bool is_asked) {
    const std::vector<std::string> names = names_of(as_list(dim));
    if (dim ? !names.empty() : is_asked) claims.emplace_back(field, name, names);
  };
  const Type& type = right.type();
  const bool is_sparse_dim_wrong = failure.site == "sparse_dim";
  if (!right.is_sparse_dim_open || is_sparse_dim_wrong) {
    const bool is_open = right.is_sparse_dim_open && type.sparse_dim;
    claim_field(is_open ? open_sparse_dim : sparse_dim, type.sparse_dim, is_sparse_dim_wrong);
  }
  if (failure.kind == FailureKind::wrong_size && type.sparse_dim && names_of({*type.sparse_dim}).empty()) {
    if (auto claim = elements(sparse_sizes, name, type.sparse_dim->sizes()))
      claims.push_back(*std::move(claim));
  }
  claim_field(feature_dim, type.feature_dim, failure.site == "feature_dim" && type.sparse_dim);
  if (failure.site == "feature_dim" && !type.feature_dim && !type.sparse_dim)
    claims.emplace_back(own_feature_dim, name);
  return claims;
}

bool Claimant::tighten(std::vector<Claim>& claims, const std::string& name, const Value& right,
                       const Failure& failure) const {
  const auto* tensor = std::get_if<Tensor>(&right);
  if (tensor == nullptr || !is_float(tensor->dtype()) || failure.symptom.site != "values") return true;
  std::optional<Claim> claim = elements(values, name, *tensor);
  if (!claim) return true;
  std::vector<Number> cells;
  for_each_cell(nesting_order(tensor->dims()), {},
                [&](const Point& at) { cells.push_back(element_at(*tensor, at)); });
  const auto bound_of = [&](const Number& cell) { return std::max(inherited_.at(name), error_bound(cell)); };
  const std::vector<WrongCell> wrong = wrong_cells(cells, failure);
  // A failure with many elements does not say how much precision they lost. It gets the power of ten
  // above the bound.
  const bool is_error_unknown = failure.error.is_rounding && failure.grid.cells.empty();
  if (wrong.empty() && !is_error_unknown) return true;

  double bound = 0;
  double error = 0;
  for (const Number& cell : cells | std::views::filter(is_claimed)) bound = std::max(bound, bound_of(cell));
  for (const WrongCell& cell : wrong) error = std::max(error, is_claimed(cells[cell.place]) ? cell.error : 0);
  if (error > 2 * claim->tolerance) return true;
  if (const auto tolerance = tolerance_between(bound, is_error_unknown ? 20 * bound : error)) {
    for (Claim& each : claims) {
      if (each.about != values || each.subject != name) continue;
      each.tolerance = *tolerance;
      each.is_tight = *tolerance < ordinary_tolerance(tensor->dtype());
    }
    return !is_error_unknown;
  }

  // Other elements may be off by as much and be right, so a wrong one gets a claim of its own.
  for (const auto& [place, own_error] : wrong) {
    const std::optional<double> tolerance = tolerance_between(bound_of(cells[place]), own_error);
    if (!tolerance) continue;
    std::ranges::fill(claim->array.cells, Term());
    claim->array.cells[place] = cells[place].term();
    claim->tolerance = *tolerance;
    claim->is_tight = *tolerance < ordinary_tolerance(tensor->dtype());
    claims.push_back(*std::move(claim));
    return true;
  }
  return false;
}

std::vector<Claim> Claimant::stated(const Step& expect) const {
  const Call call(expect, scope_);
  const std::string& name = expect["x"].as<Name>().text;
  const bool is_dim = call.is_dim(expect["x"]);
  const Dims order = call.dims("dims");
  const DType held = elements_of(scope_.at(name))->dtype();
  Claim cells{is_dim ? sizes : values, name, names_of(order)};
  const double atol = call.has("atol") ? call.number("atol", DType::float64).real() : 0;
  cells.tolerance = is_float(held) ? std::max(expect_tolerance_of(held), atol) : 0;
  try {
    cells.array = array_of(order, std::bind_front(cell_of, from_values({order, held}, expect["values"])));
  } catch (const Invalid&) {
    // No tensor over these dims has the shape of one cell more than they allow.
    cells.array = {{volume(order) + 1}, Term::List(volume(order) + 1)};
  }
  if (is_dim) return {cells};

  std::vector<Claim> claims{{dims, name, cells.dims}, cells};
  if (const Term& given = expect["dtype"]; !given.is<None>())
    claims.push_back({.about = dtype, .subject = name, .dtype = given.as<std::string>()});
  for (const auto& [field, about] : {std::pair{"sparse_dim", sparse_dim}, {"feature_dim", feature_dim}}) {
    if (call.is_given(field)) claims.emplace_back(about, name, names_of(as_list(call.optional_dim(field))));
  }
  return claims;
}

}  // namespace dimfuzz
