#include "explain/needs.hpp"

#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"
#include "explain/model.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"
#include "traits/storage_options.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {
namespace {

/// Nothing for an argument that cannot be left out.
std::optional<std::string> need_of(const Step& step, const Argument& argument) {
  const Parameter& parameter = schema_of(step.op)[argument.parameter];
  if (!parameter.fallback || is_literal(step)) return std::nullopt;
  if (argument.term.is<std::string>()) return argument.parameter + "=" + argument.term.as<std::string>();
  return parameter.takes(Form::flag) ? argument.parameter + "=" + print(argument.term) : argument.parameter;
}

/// The calls whose arguments a failure can need.
std::vector<std::size_t> calls_of(const Case& program, const Failure& failure) {
  std::vector<std::size_t> calls;
  if (program.steps[failure.step].op != "gradient") calls.push_back(failure.step);
  if (failure.culprit) calls.push_back(*failure.culprit);
  return calls;
}

using NeedFilter = std::function<bool(std::string_view need)>;

bool any_need(std::string_view /*need*/) { return true; }

std::vector<Experiment> experiments_on(const FailingCase& failing_case, const NeedFilter& is_asked,
                                       const Storage& storage = {}) {
  std::vector<Experiment> experiments;
  if (failing_case.failure.symptom.is_in_model()) {
    experiments = model_experiments(failing_case.program, failing_case.failure);
    std::erase_if(experiments, [&](const Experiment& experiment) { return !is_asked(experiment.need); });
    return experiments;
  }
  for (const TraitDefinition& trait : all_traits()) {
    if (!is_asked(trait.name)) continue;
    for (Removal& removal : trait.removals(failing_case)) {
      experiments.emplace_back(std::string(trait.name), std::move(removal),
                               trait.otherwise ? name_of(*trait.otherwise) : "");
    }
  }
  for (const std::string& option : target_option_names(failing_case.program)) {
    if (!is_asked(option)) continue;
    Removal removal = remove_option(failing_case, option).front();
    if (const auto words = describe_absence(failing_case.program, option, storage))
      removal.front().difference = *words;
    experiments.emplace_back(option, std::move(removal));
  }
  for (const std::size_t index : calls_of(failing_case.program, failing_case.failure)) {
    for (const Argument& argument : failing_case.program.steps[index].arguments) {
      const std::optional<std::string> need = need_of(failing_case.program.steps[index], argument);
      if (!need || !is_asked(*need)) continue;
      Case without = failing_case.program;
      without.steps[index].erase(argument.parameter);
      experiments.push_back({*need, {{without, "it is left out"}}});
    }
  }
  return experiments;
}

/// How a variant of a case fares, from the least telling to the most.
enum class Effect { untestable, fails_alike, fails_otherwise, passes };

class Explainer {
 public:
  Explainer(Trials& trials, const FailingCase& failing_case) : trials_(trials), failing_case_(failing_case) {}

  std::vector<Need> run(const NeedFilter& is_asked) && {
    for (const auto& [need, removal, otherwise] : experiments_on(failing_case_, is_asked, trials_.storage()))
      try_without(need, removal, otherwise);
    // Without a longer batch mate there is mostly no padding either.
    if (failing_case_.failure.symptom.is_in_model() && needs_.contains(name_of(Trait::ragged)))
      needs_.erase(std::string(name_of(Trait::batched)));
    std::vector<Need> needs;
    needs.reserve(needs_.size());
    for (const auto& [name, found] : needs_) needs.emplace_back(name, found.second);
    return needs;
  }

 private:
  Effect effect_of(const Case& variant) {
    const std::optional<ValidCase> valid =
        variant == failing_case_.program || trials_.is_spent() ? std::nullopt : refit(variant);
    if (!valid) return Effect::untestable;
    const Verdict verdict = trials_.verdict_on_refitted(*valid);
    if (verdict.find(failing_case_.failure.symptom) != nullptr) return Effect::fails_alike;
    if (!verdict.failures.empty() || !verdict.refusals.empty()) return Effect::fails_otherwise;
    return verdict.tally.skipped.empty() ? Effect::passes : Effect::untestable;
  }

  void try_without(std::string_view need, const Removal& removal, std::string_view otherwise) {
    if (const auto known = needs_.find(need); known != needs_.end() && known->second.first == Effect::passes)
      return;
    std::map<Effect, std::string> effects;
    for (const auto& [variant, difference] : removal) effects.emplace(effect_of(variant), difference);
    const auto& [best, difference] = *effects.rbegin();
    const std::string_view blamed = effects.contains(Effect::fails_alike) ? otherwise : need;
    if (best < Effect::fails_otherwise || blamed.empty()) return;
    auto& [so_far, evidence] = needs_[std::string(blamed)];
    if (best <= so_far) return;
    so_far = best;
    evidence = (best == Effect::passes ? "passes when " : "fails in another way when ") + difference;
  }

  Trials& trials_;
  const FailingCase& failing_case_;
  /// With the best evidence for each.
  std::map<std::string, std::pair<Effect, std::string>, std::less<>> needs_;
};

}  // namespace

std::vector<Need> find_needs(Trials& trials, const FailingCase& failing_case) {
  return Explainer(trials, failing_case).run(any_need);
}

bool has_need(Trials& trials, const FailingCase& failing_case, std::string_view need) {
  const auto is_it = [&](std::string_view name) { return name == need; };
  return std::ranges::contains(Explainer(trials, failing_case).run(is_it), need, &Need::name);
}

std::vector<Case> variants_without_needs(const FailingCase& failing_case) {
  std::vector<Case> variants;
  for (const Experiment& experiment : experiments_on(failing_case, any_need))
    variants.append_range(experiment.removal | std::views::transform(&CaseVariant::program));
  return variants;
}

std::set<std::string> possible_needs(const Case& program, const Failure& failure) {
  if (failure.symptom.is_in_model())
    return {std::from_range, model_experiments(program, failure) | std::views::transform(&Experiment::need)};
  std::set<std::string> needs;
  for (const std::size_t index : calls_of(program, failure)) {
    for (const Argument& argument : program.steps[index].arguments) {
      if (const auto need = need_of(program.steps[index], argument)) needs.insert(*need);
    }
  }
  const std::optional<ValidCase> valid = refit(ancestry(program, failure.step));
  TraitSet traits = valid ? traits_of(*valid) : TraitSet();
  if (valid) needs.merge(target_option_names(valid->program));
  // What was dropped is no ancestor of the step.
  for (const Step& step : program.steps) traits |= traits_of({step}, {Trait::dead_dim});
  for (const TraitDefinition& trait : all_traits()) {
    if (traits.has(trait.trait)) needs.emplace(trait.name);
  }
  return needs;
}

}  // namespace dimfuzz
