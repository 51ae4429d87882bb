#include "edit/modules.hpp"

#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"
#include "reference/evaluate.hpp"

namespace dimfuzz {

using namespace reference;

namespace {

bool makes_module(const Step& step) {
  return std::ranges::contains(schema_of(step.op).results, Kind::module);
}

Results evaluate_with_ancestors(const Case& program, std::size_t index) {
  const Case needed = ancestry(program, index);
  Scope scope;
  for (const Step& step : needed.steps | std::views::take(needed.steps.size() - 1)) advance(step, scope);
  return evaluate(needed.steps.back(), scope);
}

}  // namespace

bool has_modules(const Case& program) { return std::ranges::any_of(program.steps, makes_module); }

Case with_parameters(Case program) { return with_parameters(std::move(program), {}); }

Case with_parameters(Case program, std::span<const Results> results) {
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    if (!makes_module(program.steps[index]) || is_to_be_refused(program, index)) continue;
    const Results made = results.empty() ? evaluate_with_ancestors(program, index) : results[index];
    program.steps[index].set("parameters", std::get<Handle>(made.front()).parameters());
  }
  return program;
}

std::optional<std::size_t> module_of(const Case& program, std::size_t index) {
  const Step& step = program.steps[index];
  const auto& parameters = schema_of(step.op).parameters;
  if (parameters.empty() || !parameters.front().takes(Form::module)) return std::nullopt;
  return definition_of(program, step[parameters.front().name].as<Name>().text);
}

}  // namespace dimfuzz
