#include "check/base.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "check/check.hpp"
#include "check/expect.hpp"
#include "check/gradients.hpp"
#include "check/model.hpp"
#include "edit/edit.hpp"
#include "lang/parse.hpp"
#include "lang/schema.hpp"

namespace dimfuzz {
namespace {

using enum BaseStatus;

constexpr int confirmations = 6;

/// The site of an exception without its function: "KeyError (no such key)".
std::string type_and_words(const std::string& site) {
  return site.substr(0, site.find(' ')) + site.substr(std::min(site.find(" ("), site.size()));
}

bool is_same_element(const WrongElement& a, const WrongElement& b) {
  // Wide enough for another order of summation.
  const double tolerance = expect_tolerance * std::max({1e-1, std::abs(a.got), std::abs(b.got)});
  if (!std::isfinite(a.got) || !std::isfinite(b.got))
    return a.place == b.place && (a.got == b.got || (std::isnan(a.got) && std::isnan(b.got)));
  return a.place == b.place && std::abs(a.got - b.got) <= tolerance;
}

const Failure* at_step(const std::vector<Failure>& failures, std::size_t step) {
  const auto found = std::ranges::find(failures, step, &Failure::step);
  return found == failures.end() ? nullptr : &*found;
}

/// The step that kept the verdict's target from getting to this one, if any did.
std::optional<std::size_t> obstacle_to(std::size_t step, const Case& program, const Verdict& verdict) {
  for (const Failure& failure : verdict.failures) {
    const FailureKind kind = failure.symptom.kind;
    const bool loses_all_steps = kind == FailureKind::crashed || kind == FailureKind::timeout;
    if (loses_all_steps ? failure.step != step : kind == FailureKind::input_changed && failure.step < step)
      return failure.step;
  }
  for (const std::string& input : program.steps[step].inputs()) {
    const std::size_t maker = definition_of(program, input);
    if (verdict.held[maker].empty()) return obstacle_to(maker, program, verdict).value_or(maker);
  }
  return std::nullopt;
}

/// An old leak reaches all later layers, and must not hide a new one among them.
bool has_further_layer(const Failure& ours, const Failure& theirs) {
  return theirs.breach && ours.symptom.site == theirs.symptom.site &&
         wrong_layers(ours).size() > wrong_layers(theirs).size();
}

const Failure* find_even_if_refused(const Verdict& verdict, const Symptom& symptom) {
  if (const Failure* failure = verdict.find(symptom)) return failure;
  const auto refusal = std::ranges::find(verdict.refusals, symptom, &Failure::symptom);
  return refusal == verdict.refusals.end() ? nullptr : &*refusal;
}

}  // namespace

bool is_same_failure(const Failure& a, const Failure& b) {
  const FailureKind kind = a.symptom.kind;
  if (a.step != b.step || kind != b.symptom.kind) return false;
  if (kind == FailureKind::raised) return type_and_words(a.symptom.site) == type_and_words(b.symptom.site);
  if (kind == FailureKind::crashed || kind == FailureKind::timeout) return true;
  // The size of a model's error changes with its weights.
  if (a.symptom.is_in_model()) return a.symptom == b.symptom && wrong_layers(a) == wrong_layers(b);
  if (a.symptom.site != b.symptom.site || a.error.is_rounding != b.error.is_rounding) return false;
  if (!a.error.is_rounding && a.error.gross.empty()) return a.detail == b.detail;
  return std::ranges::equal(a.error.gross, b.error.gross, is_same_element);
}

std::vector<Failure> missing_ops(const Capabilities& target, const Capabilities& base) {
  std::vector<Failure> missing;
  for (const auto& [op, parameters] : base.ops) {
    const OpSchema* schema = find_schema(op);
    if (schema == nullptr || !schema->is_op()) continue;
    const auto offered = target.ops.find(op);
    if (offered == target.ops.end()) {
      missing.push_back(
          {0, {op, FailureKind::missing}, fmt::format("the base has {}, and the target has not", op)});
      continue;
    }
    for (const std::string& parameter : parameters) {
      if (offered->second.contains(parameter)) continue;
      missing.push_back({0,
                         {op, FailureKind::missing, parameter},
                         fmt::format("the base's {} takes '{}', and the target's does not", op, parameter)});
    }
  }
  return missing;
}

bool uses_missing(const Step& step, const Failure& missing) {
  const std::string& parameter = missing.symptom.site;
  return step.op == missing.symptom.op && (parameter.empty() || step.find(parameter) != nullptr);
}

void require_working(Target& base) {
  const Verdict verdict = examine(base, parse("n = dim(2)\nx = tensor([n], 'float32', [1, 2])"));
  if (!verdict.failures.empty())
    throw TargetError("it fails on a plain tensor: " + verdict.failures.front().detail);
}

void BaseComparison::set_up(const std::string& setup) {
  target_.set_up(setup);
  base_.set_up(std::ranges::contains(base_.capabilities().setups, setup) ? setup : "");
  last_.reset();
}

void BaseComparison::restart() {
  base_.restart();
  last_.reset();
}

const Verdict& BaseComparison::verdict_on(const Case& program) {
  if (!last_ || last_->first != program) last_.emplace(program, examine(base_, program));
  return last_->second;
}

BaseStatus BaseComparison::status_of(const Case& program, const Failure& failure) {
  const Verdict& verdict = verdict_on(program);
  if (const Failure* theirs = at_step(verdict.failures, failure.step)) {
    if (has_further_layer(failure, *theirs)) return regression;
    return is_same_failure(failure, *theirs) ? old : changed;
  }
  if (const auto obstacle = obstacle_to(failure.step, program, verdict))
    return status_behind(*obstacle, program, failure);
  if (!verdict.skipped_steps.contains(failure.step)) return regression;

  // The base skipped this call. Another refusal counts as changed, and a wrong result as a regression.
  const Failure* refusal = at_step(verdict.refusals, failure.step);
  if (refusal != nullptr && is_same_failure(failure, *refusal) && failure.is_refusal) return old;
  return failure.is_refusal || (refusal != nullptr && failure.symptom.kind == FailureKind::raised)
             ? changed
             : regression;
}

BaseStatus BaseComparison::confirmed_status_of(const Case& program, const Failure& failure) {
  BaseStatus mildest = status_of(program, failure);
  for (int round = 1; round < confirmations && mildest != old; ++round) {
    last_.reset();
    mildest = std::max(mildest, status_of(program, failure));
  }
  return mildest;
}

void BaseComparison::put_new_layer_first(const Case& program, Failure& failure) {
  const Failure* theirs = at_step(verdict_on(program).failures, failure.step);
  if (!failure.breach || theirs == nullptr || !has_further_layer(failure, *theirs)) return;
  std::vector<Place>& layers = failure.breach->layers;
  const std::set<std::string> old_layers = wrong_layers(*theirs);
  failure.breach->is_behind_old = old_layers.contains(layers.front().module);
  std::ranges::stable_partition(layers,
                                [&](const Place& layer) { return !old_layers.contains(layer.module); });
}

std::optional<BaseStatus> BaseComparison::status_of_variant(const Case& variant, const Failure& failure) {
  const std::optional<ValidCase> valid = refit(variant);
  if (!valid) return std::nullopt;
  const Verdict verdict = examine(target_, valid->program);
  const Failure* again = find_even_if_refused(verdict, failure.symptom);
  return again == nullptr ? std::nullopt : std::optional(status_of(valid->program, *again));
}

/// Takes the obstacle out of the case, with what the target gave for it in its place, and asks again.
BaseStatus BaseComparison::status_behind(std::size_t obstacle, const Case& program, const Failure& failure) {
  const bool is_new = verdict_on(program).skipped_steps.contains(obstacle);
  std::vector<Case> variants;
  if (Case needed = ancestry(program, failure.step); needed != program) variants.push_back(std::move(needed));
  FailingCase failing_case{{program}, failure, examine(target_, program).held};
  if (!is_literal(program.steps[obstacle]) && !failing_case.held[obstacle].empty()) {
    variants.push_back(with_literals(program, obstacle, failing_case.held[obstacle]));
    for (Case& shorter : shorten_gradient(failing_case, obstacle)) {
      if (!std::ranges::contains(shorter.steps, program.steps[obstacle]))
        variants.push_back(std::move(shorter));
    }
  }
  for (const Case& variant : variants) {
    if (const std::optional<BaseStatus> status = status_of_variant(variant, failure)) return *status;
  }
  // The failure needs the obstacle: an op that is new, or one that the base gets wrong.
  return is_new && !failure.is_refusal ? regression : changed;
}

}  // namespace dimfuzz
