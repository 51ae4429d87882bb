#include "check/model.hpp"

#include <ranges>

#include "check/compare.hpp"
#include "lang/model.hpp"

namespace dimfuzz {
namespace {

Failure failure_of(std::size_t index, const std::string& name, const Breach& breach) {
  const FailureKind kind = breach.check == "shape"               ? FailureKind::wrong_size
                           : breach.check.ends_with("-gradient") ? FailureKind::wrong_gradient
                                                                 : FailureKind::wrong_value;
  const bool is_plain = breach.check == "shape" || breach.check == "result";
  return {.step = index,
          .symptom{name, kind, is_plain ? "" : breach.check, "", breach.layers.front().module},
          .detail = breach.detail,
          .breach = breach};
}

Failure failure_of(std::size_t index, const std::string& name, const Exception& exception) {
  const Mismatch raised = as_mismatch(exception);
  const std::string module = raised.traceback.empty() ? "" : raised.traceback.front().module;
  return {.step = index,
          .symptom{name, raised.kind, raised.site, "", module.empty() ? name : module},
          .detail = raised.detail,
          .traceback = raised.traceback};
}

Failure failure_of(std::size_t index, const std::string& name, const Died& died) {
  return {index,
          {name, died.timed_out ? FailureKind::timeout : FailureKind::crashed, "", "", name},
          died.message};
}

void count_features(const Case& program, const Step& call, OpTally& counts) {
  const auto count = [&](InputFeature feature, bool is_present) {
    if (is_present) counts.with_feature[std::to_underlying(feature)] = counts.steps_checked;
  };
  count(InputFeature::gradient, call["gradient"].as<bool>());
  for (const std::size_t index : inputs_of_model(program, call)) {
    const Step& input = program.steps[index];
    count(InputFeature::ragged, has_padding(input));
    count(InputFeature::padding, has_padding(input) && input["pad"] != Term{"declared"});
    count(InputFeature::strides, input["strides"] != Term{"contiguous"});
  }
}

std::string why_skipped(const std::string& name, const Outcome& outcome, const Capabilities& target) {
  if (target.models.empty()) return "the case calls a model, so it needs --target model:FILE or hf:NAME";
  if (target.find_model(name) == nullptr) return fmt::format("the target has no model '{}'", name);
  const auto* unsupported = std::get_if<Unsupported>(&outcome);
  return unsupported != nullptr ? unsupported->reason : "another step ended the process";
}

void check_call(const Case& program, std::size_t index, const Outcome& outcome, const Capabilities& target,
                Verdict& verdict) {
  const std::string& name = model_name(program.steps[index]);
  OpTally counts{{.steps = 1, .steps_checked = 1}};
  const auto* returned = std::get_if<Returned>(&outcome);
  if (returned != nullptr && returned->model_check) {
    const auto& [elements, unspecified, breach] = *returned->model_check;
    counts.elements = elements;
    counts.elements_unspecified = unspecified;
    counts.steps_checked = breach || elements > unspecified ? 1 : 0;
    if (breach) verdict.failures.push_back(failure_of(index, name, *breach));
  } else if (const auto* exception = std::get_if<Exception>(&outcome)) {
    verdict.failures.push_back(failure_of(index, name, *exception));
  } else if (const auto* died = std::get_if<Died>(&outcome)) {
    verdict.failures.push_back(failure_of(index, name, *died));
  } else {
    const std::string& reason = verdict.skip_reasons[index] = why_skipped(name, outcome, target);
    verdict.skipped_steps.insert(index);
    ++verdict.tally.skipped[reason];
    ++counts.skipped[reason];
    counts.steps_checked = 0;
  }
  count_features(program, program.steps[index], counts);
  verdict.tally.add(counts);
  verdict.tally.by_op[name] += counts;
}

}  // namespace

Verdict examine_models(Target& target, const Case& program) {
  const Capabilities& capabilities = target.capabilities();
  const std::vector<Outcome> outcomes = capabilities.models.empty()
                                            ? std::vector<Outcome>(program.steps.size())
                                            : target.run(program, Observe::every_step).steps;
  Verdict verdict;
  verdict.held.resize(program.steps.size());
  for (const auto& [index, step] : std::views::enumerate(program.steps)) {
    if (step.op == "model") check_call(program, index, outcomes[index], capabilities, verdict);
    if (step.op == "sequences") verdict.held[index] = {{reference::Handle{Kind::sequences}}};
  }
  return verdict;
}

std::set<std::string> wrong_layers(const Failure& failure) {
  if (!failure.breach) return {};
  return {std::from_range, failure.breach->layers | std::views::transform(&Place::module)};
}

}  // namespace dimfuzz
