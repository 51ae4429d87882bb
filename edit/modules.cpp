#include "edit/modules.hpp"

#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"
#include "reference/evaluate.hpp"

namespace dimfuzz {

using namespace reference;

Case with_parameters(Case program) {
  const auto is_module = [](const Step& step) {
    return schema_of(step.op).results == std::vector{Kind::module};
  };
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    if (!is_module(program.steps[index]) || is_to_be_refused(program, index)) continue;
    const Case needed = ancestry(program, index);
    Scope scope;
    for (const Step& step : needed.steps | std::views::take(needed.steps.size() - 1)) advance(step, scope);
    const Handle module = std::get<Handle>(evaluate(needed.steps.back(), scope).front());
    program.steps[index].set("parameters", module.parameters());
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
