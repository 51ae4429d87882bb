#include "check/gradients.hpp"

#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"
#include "edit/modules.hpp"

namespace dimfuzz {
namespace {

using namespace reference;
using Helds = std::vector<std::vector<Held>>;

const Tensor* floats_of(const Held& held) {
  const auto* tensor = std::get_if<Tensor>(&held.value);
  return tensor != nullptr && is_float(tensor->dtype()) ? tensor : nullptr;
}

const Held& held_as(const std::string& name, const Case& program, const Helds& held) {
  const std::size_t index = definition_of(program, name);
  const std::vector<std::string>& names = program.steps[index].results;
  return held[index].at(std::ranges::find(names, name) - names.begin());
}

/// What lies between the `x` and the `y` of a `gradient` step.
struct Path {
  std::vector<std::size_t> steps;
  /// The float tensors, `x` included.
  Names tensors;
};

Path path_of(const Case& program, std::size_t gradient, const Helds& held) {
  const std::string& x = program.steps[gradient]["x"].as<Name>().text;
  const Names before_y =
      used_names(ancestry(program, definition_of(program, program.steps[gradient]["y"].as<Name>().text)));
  Path path{.tensors{x}};
  Names reached{x};
  for (std::size_t index = 0; index < gradient; ++index) {
    const Step& step = program.steps[index];
    const auto is_reached = [&](const std::string& name) { return reached.contains(name); };
    if (!schema_of(step.op).has_gradient || std::ranges::none_of(step.inputs(), is_reached)) continue;
    for (const auto& [name, result] : std::views::zip(step.results, held[index])) {
      const bool leads_to_y = before_y.contains(name) || program.steps[gradient]["y"] == named(name);
      if (!leads_to_y || (floats_of(result) == nullptr && !std::holds_alternative<Handle>(result.value)))
        continue;
      reached.insert(name);
      if (floats_of(result) != nullptr) path.tensors.insert(name);
      if (!std::ranges::contains(path.steps, index)) path.steps.push_back(index);
    }
  }
  return path;
}

/// Appends the gradient of `y` by `x`, with weights that all differ so that faults do not cancel. None is 1.
void append_gradient(Case& program, const std::string& y, const Tensor& value, const std::string& x) {
  std::int64_t count = 1;
  const std::string seed = fresh_name(program, "seed");
  program.steps.push_back(literal(seed, tabulate({value.dims(), value.dtype()}, [&](const Point&) {
                                    return Number::of_int(value.dtype(), ++count);
                                  })));
  program.steps.push_back({{fresh_name(program, "gradient")},
                           "gradient",
                           {{"y", named(y)}, {"x", named(x)}, {"seed", named(seed)}}});
}

std::optional<std::size_t> first_faulty(const Case& program, const Failure& failure, const Path& path,
                                        const Helds& held, const std::function<Verdict(const Case&)>& check) {
  Case probe = without_steps(
      program, [&](std::size_t i) { return i >= failure.step || program.steps[i].op == "drop"; });
  std::map<std::size_t, std::size_t> across;
  for (const std::size_t index : path.steps) {
    const Step& step = program.steps[index];
    for (const auto& [y, result] : std::views::zip(step.results, held[index])) {
      for (const std::string& x : step.inputs()) {
        if (!path.tensors.contains(y) || !path.tensors.contains(x)) continue;
        append_gradient(probe, y, *floats_of(result), x);
        across[probe.steps.size() - 1] = index;
      }
    }
  }
  for (const Failure& probed : check(probe).failures) {
    if (probed.symptom == failure.symptom && across.contains(probed.step)) return across.at(probed.step);
  }
  return std::nullopt;
}

/// Whether even the gradient of `x` by itself is wrong, for which no op on the path can be blamed.
bool is_wrong_without_ops(const Case& program, const Failure& failure, const Helds& held,
                          const std::function<Verdict(const Case&)>& check) {
  if (failure.symptom.kind != FailureKind::wrong_gradient) return false;
  const std::string& x = program.steps[failure.step]["x"].as<Name>().text;
  Case probe = ancestry(program, definition_of(program, x));
  append_gradient(probe, x, std::get<Tensor>(held_as(x, program, held).value), x);
  return check(probe).find(failure.symptom) != nullptr;
}

}  // namespace

void blame_gradients(const Case& program, Verdict& verdict,
                     const std::function<Verdict(const Case&)>& check) {
  for (Failure& failure : verdict.failures) {
    if (program.steps[failure.step].op != "gradient" || is_to_be_refused(program, failure.step)) continue;
    const Path path = path_of(program, failure.step, verdict.held);
    if (path.steps.empty() || is_wrong_without_ops(program, failure, verdict.held, check)) continue;
    const std::optional<std::size_t> faulty = path.steps.size() == 1
                                                  ? path.steps.front()
                                                  : first_faulty(program, failure, path, verdict.held, check);
    if (!faulty) continue;
    failure.culprit = module_of(program, *faulty).value_or(*faulty);
    failure.symptom.op = program.steps[*failure.culprit].op;
  }
}

std::vector<Case> shorten_gradient(const FailingCase& failing_case, std::size_t index) {
  const Case& program = failing_case.program;
  const std::size_t failing = failing_case.failure.step;
  if (program.steps[failing].op != "gradient" || index >= failing || is_literal(program.steps[index]))
    return {};
  std::vector<Case> cases;
  for (const auto& [name, held] : std::views::zip(program.steps[index].results, failing_case.held[index])) {
    if (floats_of(held) == nullptr || name == placeholder) continue;
    Case ending = without_steps(program, [&](std::size_t other) { return other >= failing; });
    Case beginning = ending;
    append_gradient(ending, name, *floats_of(held), program.steps[failing]["x"].as<Name>().text);
    beginning.steps.push_back(program.steps[failing]);
    beginning.steps.back().set("x", named(name));
    beginning = with_literals(beginning, index, failing_case.held[index]);
    beginning.steps[definition_of(beginning, name)].set("requires_grad", {true});
    for (const Case& shorter : {ending, beginning})
      cases.push_back(ancestry(shorter, shorter.steps.size() - 1));
  }
  return cases;
}

}  // namespace dimfuzz
