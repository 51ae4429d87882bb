#include "check/check.hpp"

#include <algorithm>
#include <ranges>

#include "check/autocast.hpp"
#include "check/compare.hpp"
#include "check/declared.hpp"
#include "check/expect.hpp"
#include "check/gradients.hpp"
#include "check/model.hpp"
#include "check/reuse.hpp"
#include "edit/edit.hpp"
#include "edit/modules.hpp"
#include "lang/error.hpp"
#include "lang/model.hpp"
#include "lang/schema.hpp"
#include "reference/evaluate.hpp"
#include "reference/work.hpp"
#include "traits/input_features.hpp"
#include "traits/storage_options.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

constexpr std::string_view after_earlier_step = "an earlier step failed or was skipped";

bool has_all(const std::vector<std::string>& names, const Scope& scope) {
  return std::ranges::all_of(names,
                             [&](const std::string& name) { return find_value(scope, name) != nullptr; });
}

/// Over all results of a user's case. The reference holds 40 bytes for each.
constexpr std::int64_t max_case_elements = 1 << 22;

std::int64_t elements_in(const Results& results) {
  std::int64_t count = 0;
  for (const Value& value : results) {
    if (const Tensor* cells = elements_of(value)) count += volume(cells->dims());
  }
  return count;
}

std::optional<DType> dtype_of_first_result(const Outcome& outcome) {
  const auto* returned = std::get_if<Returned>(&outcome);
  if (returned == nullptr || returned->results.empty()) return std::nullopt;
  const auto* tensor = std::get_if<RawTensor>(&returned->results.front());
  return tensor != nullptr ? dtype_named(tensor->dtype) : std::nullopt;
}

class Lockstep {
 public:
  Lockstep(const Case& program, const Trace& trace, const Capabilities& capabilities,
           std::span<const Results> earlier)
      : program_(program),
        trace_(trace),
        capabilities_(capabilities),
        comparer_(trace.dims, capabilities),
        earlier_(earlier) {}

  Verdict run() && {
    verdict_.held.resize(program_.steps.size());
    scope_.reserve(program_.steps.size());
    verdict_.reached = trace_.reached;
    if (trace_.autocast) verdict_.autocast = AutocastRun{*trace_.autocast};
    for (const auto& [index, step] : std::views::enumerate(program_.steps)) {
      counts_ = {{.steps = 1}};
      try {
        check_step(index);
      } catch (const Mismatch& mismatch) {
        verdict_.failures.push_back(failure(index, mismatch));
        counts_.steps_checked = 1;
      } catch (const Undecided& undecided) {
        skip(index, undecided.reason);
      } catch (const TooLarge&) {
        skip(index, "the target's own inputs take the step past a limit of the reference");
      } catch (const Invalid&) {
        skip(index, "the target's own inputs make the step invalid");
      }
      if (schema_of(step.op).is_op()) count_step(index);
    }
    return std::move(verdict_);
  }

 private:
  [[nodiscard]] Failure failure(std::size_t index, const Mismatch& mismatch) const {
    const std::optional<std::size_t> culprit = module_of(program_, index);
    const std::string& op = program_.steps[culprit.value_or(index)].op;
    const bool is_gradient = op == "gradient" && mismatch.kind == FailureKind::wrong_value;
    return {index,
            {op, is_gradient ? FailureKind::wrong_gradient : mismatch.kind, mismatch.site, mismatch.caller},
            mismatch.detail,
            culprit,
            mismatch.grid,
            mismatch.error,
            false,
            mismatch.traceback};
  }

  /// A write into an input also changes whatever shares its memory, so later steps would get the blame.
  [[nodiscard]] bool is_spoilt() const {
    return !verdict_.failures.empty() && verdict_.failures.back().symptom.kind == FailureKind::input_changed;
  }

  void skip(std::size_t index, const std::string& reason) {
    verdict_.skipped_steps.insert(index);
    if (reason != after_earlier_step) verdict_.skip_reasons[index] = reason;
    verdict_.reached.erase(index);
    ++verdict_.tally.skipped[reason];
    ++counts_.skipped[reason];
  }

  void count_step(std::size_t index) {
    const InputFeatures features =
        counts_.steps_checked > 0 ? features_of_inputs(program_, index, verdict_.held) : InputFeatures();
    for (std::size_t i = 0; i < features.size(); ++i)
      counts_.with_feature[i] = features[i] ? counts_.steps_checked : 0;
    Tally& tally = verdict_.tally;
    tally.add(counts_);
    tally.by_op[program_.steps[index].op] += counts_;
    if (const auto module = module_of(program_, index)) tally.by_op[program_.steps[*module].op] += counts_;
  }

  void check_step(std::size_t index) {
    const Step& step = program_.steps[index];
    if (const auto* died = std::get_if<Died>(&trace_.steps[index])) {
      throw Mismatch{died->timed_out ? FailureKind::timeout : FailureKind::crashed, "", died->message};
    }
    if (step.op == "drop" || step.op == "expect_refusal") return;
    const std::vector<std::string> inputs = step.inputs();
    if (!has_all(inputs, scope_) || is_spoilt()) {
      if (schema_of(step.op).is_op()) throw Undecided{std::string(after_earlier_step)};
      return;
    }
    const bool follows_autocast =
        trace_.autocast &&
        std::ranges::any_of(inputs, [&](const std::string& name) { return after_autocast_.contains(name); });
    if (follows_autocast) after_autocast_.insert(step.results.begin(), step.results.end());
    if (step.op == "expect") {
      if (follows_autocast) throw Undecided{"an expect does not hold for what autocast has changed"};
      const std::optional<Failure> unmet = check_expect(program_, index, scope_, "the target");
      if (unmet) verdict_.failures.push_back(*unmet);
      ++verdict_.tally.expects_checked;
      return;
    }
    require_support(step, trace_.steps[index]);
    if (is_to_be_refused(program_, index)) return check_refusal(index);
    if (const std::optional<DType> half = trace_.autocast) {
      if (const auto reason = why_unbounded_under_autocast(program_, index, scope_, *half))
        throw Undecided{std::string(*reason)};
      if (is_open_to_autocast(step, scope_, *half)) return check_under_autocast(index, *verdict_.autocast);
    }
    if (capabilities_.storage.keeps_int32 && schema_of(step.op).family == "reduce")
      return check_results(index, with_open_width(step, scope_));
    const Results* wanted = earlier_.of(index, inputs);
    if (wanted == nullptr) return check_results(index, evaluate(step, scope_));
    check_results(index, *wanted);
    earlier_.note(step, *wanted, verdict_.held[index]);
  }

  void check_under_autocast(std::size_t index, AutocastRun& run) {
    const Step& step = program_.steps[index];
    const std::optional<DType> returned = dtype_of_first_result(trace_.steps[index]);
    if (returned) run.returned[index] = *returned;
    after_autocast_.insert(step.results.begin(), step.results.end());
    check_results(index, evaluate_under_autocast(step, scope_, run.dtype, returned));
  }

  [[nodiscard]] std::string who_lacks() const {
    return (capabilities_.knows_all_ops ? "this version of " : "the adapter for ") + capabilities_.library;
  }

  void require_support(const Step& step, const Outcome& outcome) const {
    if (schema_of(step.op).is_op()) {
      const auto offered = capabilities_.ops.find(step.op);
      if (offered == capabilities_.ops.end())
        throw Undecided{fmt::format("{} has no {}", who_lacks(), step.op)};
      for (const Argument& argument : step.arguments) {
        if (offered->second.contains(argument.parameter)) continue;
        throw Undecided{fmt::format("{} has no '{}' for {}", who_lacks(), argument.parameter, step.op)};
      }
    }
    if (const Argument* option = undeclared_option(step, storage_of(capabilities_)))
      throw Undecided{fmt::format("{} has no storage option '{}' for {}", capabilities_.library,
                                  option->parameter, step.op)};
    if (!storage_of(capabilities_).has_half && names_half_dtype(step))
      throw Undecided{fmt::format("the adapter for {} has no half dtypes", capabilities_.library)};
    if (const auto* unsupported = std::get_if<Unsupported>(&outcome)) throw Undecided{unsupported->reason};
  }

  void check_refusal(std::size_t index) {
    const Outcome& outcome = trace_.steps[index];
    if (std::holds_alternative<NotRun>(outcome)) return;
    if (!storage_of(capabilities_).has_named_dims)
      throw Undecided{"without named dims, the target cannot tell invalid calls"};
    const std::optional<Flaw> flaw = flaw_of(program_.steps[index], scope_);
    if (!flaw) throw Undecided{"the target's own inputs make the step valid"};
    if (trace_.autocast && *flaw == Flaw::other) throw Undecided{"autocast may make the step valid"};
    if (const auto* returned = std::get_if<Returned>(&outcome)) {
      const auto raises_later = [&](const auto& result) {
        const auto* id = std::get_if<DimId>(&result);
        return id != nullptr && std::holds_alternative<Exception>(trace_.dims.at(*id).sizes);
      };
      if (std::ranges::none_of(returned->results, raises_later)) {
        throw Mismatch{FailureKind::accepted_invalid, std::string(name_of(*flaw)),
                       "the call is invalid, but the target gave a result"};
      }
    }
    counts_.steps_checked = 1;
  }

  void check_results(std::size_t index, const Results& wanted) {
    const Step& step = program_.steps[index];
    const Outcome& outcome = trace_.steps[index];
    if (const auto* exception = std::get_if<Exception>(&outcome)) judge(*exception, index, wanted);
    for (const auto& [name, value] : std::views::zip(step.results, wanted)) {
      if (const auto* dim = std::get_if<Dim>(&value)) dim->offer_name(name);
    }
    // After a crash the earlier steps have no results, and are taken to be right.
    const auto* returned = std::get_if<Returned>(&outcome);
    verdict_.held[index] = returned != nullptr
                               ? comparer_.compare(wanted, *returned)
                               : comparer_.compare(wanted, {.results{wanted.size(), std::monostate{}}});

    const bool is_op = schema_of(step.op).is_op();
    if (is_op && returned != nullptr) count_elements(wanted);
    Results values;
    for (const Held& held : verdict_.held[index]) {
      values.push_back(held.value);
      if (const auto* dim = std::get_if<Dim>(&held.value); dim != nullptr && is_op) computed_.push_back(*dim);
    }
    assign(step, values, scope_);
  }

  [[noreturn]] void judge(const Exception& exception, std::size_t index, const Results& wanted) {
    const Step& step = program_.steps[index];
    if (const Refusal* refusal = refusal_for(exception, program_, index, capabilities_)) {
      verdict_.refusals.emplace_back(failure(index, as_mismatch(exception))).is_refusal = true;
      throw Undecided{refusal->reason};
    }
    if (may_hold_one_dim_twice(step, wanted)) throw Undecided{std::string(equal_dims_reason)};
    throw as_mismatch(exception);
  }

  /// A target that simplifies dim expressions may call a new dim equal to another of the same result, and is
  /// then right to refuse. Nothing simplifies to a dim that the step was given unless one of those is
  /// computed.
  [[nodiscard]] bool may_hold_one_dim_twice(const Step& step, const Results& wanted) const {
    const auto* result = wanted.empty() ? nullptr : std::get_if<Tensor>(&wanted.front());
    if (result == nullptr) return false;
    Dims given;
    for (const std::string& name : step.inputs()) {
      if (const auto* tensor = std::get_if<Tensor>(&scope_.at(name))) given = given | tensor->dims();
      if (const auto* dim = std::get_if<Dim>(&scope_.at(name))) given = given | Dims{*dim};
    }
    const Dims made = result->dims() - given;
    const Dims rivals = overlap(given, computed_) ? result->dims() : made;
    return std::ranges::any_of(std::views::cartesian_product(made, rivals), [](const auto& pair) {
      const auto& [dim, rival] = pair;
      return dim != rival && same_set(dim.dependencies(), rival.dependencies()) &&
             same_values(dim.sizes(), rival.sizes());
    });
  }

  void count_elements(const Results& wanted) {
    for (const Value& value : wanted) {
      const Tensor* right = elements_of(value);
      if (right == nullptr) continue;
      counts_.elements += right->element_count();
      counts_.elements_unspecified += right->element_count() - right->specified_count();
    }
    counts_.steps_checked = counts_.elements > counts_.elements_unspecified ? 1 : 0;
  }

  const Case& program_;
  const Trace& trace_;
  const Capabilities& capabilities_;
  Comparer comparer_;
  EarlierResults earlier_;
  /// Lacks the results of steps that failed or were skipped.
  Scope scope_;
  /// The dims that ops returned.
  Dims computed_;
  /// The results that autocast may have changed, and those that were computed from them.
  Names after_autocast_;
  /// Of the step that is being checked.
  OpTally counts_;
  Verdict verdict_;
};

}  // namespace

std::optional<Failure> check_on_reference(const Case& program, const std::string& file) {
  const WorkBudget budget;
  Scope scope;
  std::optional<Failure> unmet;
  std::int64_t elements = 0;
  for (const auto& [index, step] : std::views::enumerate(program.steps)) {
    if (!has_all(step.inputs(), scope))
      throw BadInput(file, step.position, "a refused step has no result to use");
    const bool is_refused = is_to_be_refused(program, index);
    try {
      if (step.op == "expect" && !unmet) unmet = check_expect(program, index, scope, "the reference");
      const Results results = evaluate(step, scope);
      elements += elements_in(results);
      require<TooLarge>(elements <= max_case_elements, "the case is above the limit of {} elements in all",
                        max_case_elements);
      assign(step, stored(results), scope);
      if (is_refused && !unmet) {
        unmet = {static_cast<std::size_t>(index),
                 {step.op, FailureKind::accepted_invalid, std::string(expect_site)},
                 "the case expects a refusal, but the reference finds this call valid"};
      }
    } catch (const TooLarge& large) {
      throw BadInput(file, step.position, large.what());
    } catch (const Invalid& invalid) {
      if (!is_refused) throw BadInput(file, step.position, invalid.what());
    }
  }
  return unmet;
}

Verdict check(const Case& program, const Trace& trace, const Capabilities& capabilities) {
  return Lockstep(program, trace, capabilities, {}).run();
}

Verdict examine(Target& target, const Case& program, Observe observe) {
  return examine(target, program, {}, observe);
}

Verdict examine(Target& target, const Case& program, std::span<const Results> results, Observe observe) {
  if (is_model_case(program)) return examine_models(target, program);
  const auto run = [&](const Case& any) {
    return has_modules(any) ? target.run(with_parameters(any), observe) : target.run(any, observe);
  };
  const Trace trace =
      has_modules(program) ? target.run(with_parameters(program, results), observe) : run(program);
  Verdict verdict = Lockstep(program, trace, target.capabilities(), results).run();
  std::vector<Failure> for_any_storage = verdict.refusals;
  std::erase_if(for_any_storage, [&](const Failure& refusal) {
    const auto& exception = std::get<Exception>(trace.steps[refusal.step]);
    return !refusal_for(exception, program, refusal.step, target.capabilities())->option.empty();
  });
  const Case plain = for_any_storage.empty() ? Case{} : with_plain_storage(program);
  if (!for_any_storage.empty() && plain != program) {
    const Trace retried = run(plain);
    for (Failure& refusal : for_any_storage) {
      if (!std::holds_alternative<Returned>(retried.steps[refusal.step])) continue;
      refusal.is_refusal = false;
      refusal.detail += "   (not refused with plain storage)";
      verdict.failures.push_back(std::move(refusal));
    }
    std::ranges::sort(verdict.failures, {}, &Failure::step);
  }
  blame_gradients(program, verdict,
                  [&](const Case& probe) { return check(probe, run(probe), target.capabilities()); });
  return verdict;
}

}  // namespace dimfuzz
