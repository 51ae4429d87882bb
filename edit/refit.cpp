#include "edit/refit.hpp"

#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"
#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "reference/evaluate.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

constexpr int max_resizes = 3;

Term converted(const Term* item, DType dtype) {
  Number number = Number::unspecified(dtype);
  if (item != nullptr && item->is<bool>()) number = Number::of_bool(item->as<bool>()).to(dtype);
  if (item != nullptr && item->is<std::int64_t>()) number = Number::of_int(dtype, item->as<std::int64_t>());
  if (item != nullptr && item->is<double>()) number = Number::of_real(dtype, item->as<double>());
  return (number.specified() ? number : Number::of_int(dtype, 1)).term();
}

void fit_values(Step& literal, const Scope& scope) {
  const Call call(literal, scope);
  const Dims dims = call.dims("dims");
  const DType dtype = call.dtype("dtype");
  if (call.is_given("pad")) literal.set("pad", converted(&literal["pad"], dtype));
  const Term& old = literal["values"];
  literal.set("values",
              nest(dims, [&](const Point& at) { return converted(item_at(old, dims, at), dtype); }));
}

/// Edits can break what the parser checks: names, kinds and the number of results. Values are still to be
/// fit.
bool is_well_formed(Case program) {
  for (Step& step : program.steps) {
    if (step.op == "tensor") step.set("values", {0});
  }
  try {
    parse(print(program));
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

/// Throws Invalid.
std::vector<Results> fit_and_run(Case& program) {
  require(is_well_formed(program), "the case does not parse");
  std::vector<Results> results(program.steps.size());
  Scope scope;
  for (auto&& [index, step] : std::views::enumerate(program.steps)) {
    for (const std::string& name : step.inputs()) require(scope.contains(name), "{} was refused", name);
    if (is_to_be_refused(program, index)) {
      require(flaw_of(step, scope).has_value(), "the step has become valid");
      continue;
    }
    if (step.op == "tensor") fit_values(step, scope);
    results[index] = evaluate(step, scope);
    assign(step, stored(results[index]), scope);
  }
  return results;
}

}  // namespace

std::optional<ValidCase> refit(Case program) {
  for (int resizes = 0; resizes <= max_resizes; ++resizes) {
    try {
      std::vector<Results> results = fit_and_run(program);
      return ValidCase{std::move(program), std::move(results)};
    } catch (const WrongSizes& wrong) {
      const std::size_t index = definition_of(program, wrong.given.name());
      if (index == program.steps.size() || program.steps[index].op != "dim") break;
      // A dim that was static stays so if it can, or else each resize would add a statement.
      const bool stays_static = wrong.given.is_static() && !wrong.wanted.is_ragged();
      program = with_literals(program, index, {{stays_static ? Dim(wrong.wanted.largest()) : wrong.wanted}});
    } catch (const Invalid&) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace dimfuzz
