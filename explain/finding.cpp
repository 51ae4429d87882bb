#include "explain/finding.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "check/base.hpp"
#include "check/check.hpp"
#include "check/expect.hpp"
#include "edit/edit.hpp"
#include "explain/distinct_values.hpp"
#include "explain/eager.hpp"
#include "explain/model.hpp"
#include "explain/naming.hpp"
#include "reference/evaluate.hpp"

namespace dimfuzz {
namespace {

/// Names the discarded results, so that literals and `expect` lines can speak of them.
Case with_named_results(Case program) {
  for (Step& step : program.steps) {
    for (std::string& name : step.results) {
      if (name == placeholder) name = fresh_name(program, "result");
    }
  }
  return program;
}

/// Without expectations, and without a wrong `expect_refusal()` and what follows it.
Case bare(const Case& program, std::size_t failing) {
  const auto is_expect = [&](std::size_t index) { return program.steps[index].op == "expect"; };
  Case whole = without_steps(program, is_expect);
  if (refit(whole)) return whole;
  return without_steps(program, [&](std::size_t index) { return is_expect(index) || index > failing; });
}

Case with_expects(const FailingCase& failing_case) {
  const std::size_t failing = failing_case.failure.step;
  reference::Scope scope;
  for (std::size_t index = 0; index <= failing; ++index) {
    assign(failing_case.program.steps[index], failing_case.results[index], scope);
  }
  Case program = failing_case.program;
  program.steps.insert_range(program.steps.begin() + failing + 1,
                             write_expects(program.steps[failing], failing_case.results[failing], scope));
  return program;
}

class Investigation {
 public:
  Investigation(Target& target, const Failure& failure, const Invariants& invariants, bool keeps_names,
                TimeLimit limit = std::nullopt)
      : target_(target),
        symptom_(failure.symptom),
        invariants_(invariants),
        keeps_names_(keeps_names),
        limit_(limit) {}

  Finding run(const Case& program, const Failure& failure, const std::optional<CaseHistory>& history) {
    std::vector<Case> cases{bare(program, failure.step)};
    std::optional<FailingCase> failing_case = reproduce_in_part(program, failure);
    // A fresh process costs as much as all the trials of a finding, so most get only the one at the end.
    if (failing_case) {
      if (auto shared = shrink_on_eager_pytorch(*failing_case)) return *std::move(shared);
      Finding finding = shrink_and_explain(*failing_case, /*is_isolated=*/false);
      if (!finding.is_flaky || symptom_.kind == FailureKind::timeout) return finding;
    }

    // The failure, or the trials, leant on what earlier cases left behind in the process.
    // The base has not run those cases, so the status is taken anew from the case that shows the failure.
    BaseComparison* const base = std::exchange(invariants_.base, nullptr);
    failing_case = reproduce(cases.back(), /*is_isolated=*/true);
    if (!failing_case && history) {
      cases.insert_range(cases.begin(), history->earlier());
      failing_case = reproduce(joined(cases), /*is_isolated=*/true);
    }
    invariants_.base = base;
    if (failing_case && base != nullptr) {
      base->restart();
      invariants_.status = base->status_of(failing_case->program, failing_case->failure);
    }
    if (failing_case) return shrink_and_explain(*failing_case, /*is_isolated=*/true);
    return {.program = program, .failure = failure, .is_flaky = true, .status = status_of(program, failure)};
  }

  /// Most failures need only the steps that lead to them, and the others may be slow.
  std::optional<FailingCase> reproduce_in_part(const Case& program, const Failure& failure) {
    std::optional<FailingCase> failing_case =
        reproduce(ancestry(program, failure.step), /*is_isolated=*/false);
    return failing_case ? failing_case : reproduce(bare(program, failure.step), /*is_isolated=*/false);
  }

  std::optional<FailingCase> reproduce(const Case& program, bool is_isolated,
                                       Observe observe = Observe::every_step) {
    std::optional<ValidCase> valid = refit(program);
    if (!valid) return std::nullopt;
    Invariants kept = invariants_;
    // The base is observed at every step, so its failure need not be like one that is seen only at the end.
    if (observe == Observe::at_the_end) kept.base = nullptr;
    return Trials(target_, symptom_, is_isolated, kept).run_refitted(*std::move(valid), observe);
  }

 private:
  /// That is far quicker than another back end, and gives the finding the signature that it has there.
  std::optional<Finding> shrink_on_eager_pytorch(const FailingCase& failing_case) {
    const std::optional<EagerTwin> eager = eager_twin(target_, failing_case.program, failing_case.failure);
    if (!eager) return std::nullopt;
    Invariants without_base = invariants_;
    without_base.base = nullptr;
    Investigation there(eager->target, failing_case.failure, without_base, keeps_names_, limit_);
    const std::optional<FailingCase> start = there.reproduce(failing_case.program, /*is_isolated=*/false);
    if (!start) return std::nullopt;
    Finding finding = there.shrink_and_explain(*start, /*is_isolated=*/false);
    const auto here = reproduce(bare(finding.program, finding.failure.step), /*is_isolated=*/true);
    if (finding.is_flaky || !here || !is_same_failure(here->failure, finding.failure)) return std::nullopt;
    if (!eager->setup.empty())
      finding.needs.emplace_back(eager->setup, "eager PyTorch shares it only in that setup");
    finding.failure = here->failure;
    finding.status = status_of(here->program, here->failure);
    finding.is_shared_with_eager = true;
    return finding;
  }

  Finding shrink_and_explain(FailingCase failing_case, bool is_isolated) {
    Trials trials(target_, symptom_, is_isolated, invariants_, limit_);
    // Names can matter to a library, so a renaming is a trial like any other.
    const auto try_names = [&](const Case& renamed) {
      if (renamed != failing_case.program)
        failing_case = trials.run(refit(renamed).value()).value_or(failing_case);
    };
    try_names(with_named_results(failing_case.program));
    failing_case = shrink(trials, failing_case);
    if (!keeps_names_) try_names(with_plain_names(failing_case.program));

    const bool is_cut_short = trials.is_out_of_time();

    Trials flips(target_, symptom_, is_isolated, invariants_, limit_);  // with a budget of their own
    Finding finding{.needs = find_needs(flips, failing_case),
                    .op_alike = first_op_alike(flips, failing_case)};
    finding.is_cut_short = is_cut_short || flips.is_out_of_time();
    if (leaves_values_open(failing_case))
      failing_case = with_distinct_values(flips, failing_case).value_or(failing_case);
    finding.program = with_expects(failing_case);
    finding.failure = failing_case.failure;
    lengthen_frame_profile(flips, failing_case.program, finding.failure);
    finding.is_flaky = !reproduce(failing_case.program, /*is_isolated=*/true, Observe::at_the_end);
    finding.status = status_of(failing_case.program, failing_case.failure);
    if (invariants_.base != nullptr && finding.failure.breach)
      invariants_.base->put_new_layer_first(failing_case.program, finding.failure);
    finding.is_shared_with_eager =
        eager_twin(target_, failing_case.program, failing_case.failure).has_value();
    return finding;
  }

  std::optional<BaseStatus> status_of(const Case& program, const Failure& failure) {
    if (invariants_.base == nullptr) return std::nullopt;
    if (invariants_.status == BaseStatus::old) return BaseStatus::old;
    invariants_.base->restart();
    return invariants_.base->confirmed_status_of(program, failure);
  }

  Target& target_;
  Symptom symptom_;
  Invariants invariants_;
  bool keeps_names_;
  TimeLimit limit_;
};

Invariants invariants_of(const Case& program, const Failure& failure, BaseComparison* base) {
  Invariants invariants{!failure.error.is_rounding, failure.is_refusal, base};
  if (base != nullptr) invariants.status = base->status_of(program, failure);
  return invariants;
}

/// An unmet `expect` fails whatever the values are, so only the steps that it does not need can go.
Finding unmet_expectation(const Case& program, Failure failure) {
  const Case needed = ancestry(program, failure.step);
  failure.step = needed.steps.size() - 1;
  return {needed, std::move(failure), {{std::string(expect_site)}}};
}

}  // namespace

std::string Finding::signature() const {
  if (stored_signature) return *stored_signature;
  return signature_text(op_alike.value_or(failure.symptom.op), failure.symptom, needs);
}

bool Finding::is_minor() const {
  const auto has = [&](std::string_view need) { return std::ranges::contains(needs, need, &Need::name); };
  const FailureKind kind = failure.symptom.kind;
  if (failure.symptom.is_in_model()) {
    const bool refuses_layout = kind == FailureKind::raised && (has(width_need) || has("strides"));
    return has("padding") || has("nonfinite-padding") || refuses_layout;
  }
  // Junk in the padding of indices or divisors is invalid input to the kernel beneath.
  const bool has_bad_index = kind == FailureKind::raised && has("padding");
  return failure.error.is_rounding || kind == FailureKind::accepted_invalid || has("empty") ||
         has("nonfinite") || has("nonfinite-padding") || has_bad_index ||
         failure.symptom.site == "feature_dim";
}

std::tuple<bool, bool, FailureKind> Finding::rank() const {
  const FailureKind kind = failure.symptom.kind;
  return {kind == FailureKind::accepted_invalid, is_minor(), kind};
}

Finding investigate(Target& target, const Case& program, const Failure& failure,
                    const std::optional<CaseHistory>& history, BaseComparison* base, TimeLimit limit) {
  const Invariants invariants = invariants_of(program, failure, base);
  if (failure.symptom.site != expect_site)
    return Investigation(target, failure, invariants, !history, limit).run(program, failure, history);
  Finding finding = unmet_expectation(program, failure);
  if (base != nullptr) finding.status = invariants.status;
  return finding;
}

Finding investigate_in(const std::string& setup, Target& target, const Case& program, const Failure& failure,
                       const std::optional<CaseHistory>& history, BaseComparison* base, TimeLimit limit) {
  const auto set_up = [&](const std::string& any) {
    base != nullptr ? base->set_up(any) : target.set_up(any);
  };
  std::optional<BaseStatus> status;
  if (base != nullptr) {
    set_up(setup);
    status = base->status_of(program, failure);
  }
  // One bug may show in another way in each setup, and is to be one finding.
  const auto in_usual_setup = [&](const Case& tried, std::size_t step) -> std::optional<Finding> {
    if (setup.empty()) return std::nullopt;
    set_up("");
    const std::vector<Failure> usual = examine(target, tried).failures;
    const auto same_step = std::ranges::find(usual, step, &Failure::step);
    if (same_step == usual.end() || (same_step->error.is_rounding && !failure.error.is_rounding))
      return std::nullopt;
    if (status && base->status_of(tried, *same_step) > *status) return std::nullopt;
    return investigate(target, tried, *same_step, history, base, limit);
  };
  if (const auto usual = in_usual_setup(program, failure.step)) return *usual;
  set_up(setup);
  Finding finding = investigate(target, program, failure, history, base, limit);
  // Shrinking may have led to a fault that needs no setup.
  if (const auto usual = in_usual_setup(finding.program, finding.failure.step)) return *usual;
  if (!setup.empty())
    finding.needs.emplace_back(setup, "the case does not fail like this in the usual setup");
  return finding;
}

std::string setup_of(const Finding& finding, const Capabilities& target) {
  const auto setup = std::ranges::find_first_of(target.setups, finding.needs, {}, {}, &Need::name);
  return setup == target.setups.end() ? "" : *setup;
}

std::vector<Need> needs_as_written(Target& target, const Case& program, const Failure& failure,
                                   TimeLimit limit) {
  const Invariants invariants = invariants_of(program, failure, nullptr);
  const std::optional<FailingCase> failing_case =
      Investigation(target, failure, invariants, /*keeps_names=*/true).reproduce_in_part(program, failure);
  Trials flips(target, failure.symptom, /*is_isolated=*/false, invariants, limit);
  return failing_case ? find_needs(flips, *failing_case) : std::vector<Need>();
}

std::optional<FailingCase> isolate(Target& target, const Case& program, const Failure& failure) {
  return Investigation(target, failure, invariants_of(program, failure, nullptr), /*keeps_names=*/true)
      .reproduce(ancestry(program, failure.step), /*is_isolated=*/false);
}

Finding outline(const Case& program, Failure failure) {
  Case needed = ancestry(program, failure.step);
  failure.step = needed.steps.size() - 1;
  failure.culprit.reset();
  if (const std::optional<ValidCase> valid = refit(needed)) needed = with_expects({*valid, failure});
  return {std::move(needed), std::move(failure)};
}

}  // namespace dimfuzz
