#include "explain/naming.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "edit/edit.hpp"
#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"

namespace dimfuzz {
namespace {

/// Enough to tell the checks of one function apart. Later words often name a dtype or a variant of an op.
constexpr int words_of_a_message = 3;

bool is_plain(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](unsigned char c) { return std::isalpha(c) != 0; });
}

std::optional<ValidCase> with_op(Case program, std::size_t index, const OpSchema& op) try {
  Step& step = program.steps[index];
  const auto is_taken = [&](const Argument& argument) { return op.find(argument.parameter) != nullptr; };
  if (!std::ranges::all_of(step.arguments, is_taken)) return std::nullopt;
  step.op = op.name;
  return refit(parse(print(program)));
} catch (const BadInput&) {
  return std::nullopt;
}

/// The zeros and ones of a shrunk case hide a fault from some of the ops that share it.
Case with_distinct_floats(Case program) {
  std::int64_t count = 1;
  for (Step& step : program.steps) {
    if (step.op == "tensor" && is_float(dtype_named(step["dtype"].as<std::string>()).value()))
      for_each_number(step, [&](Term& number) { number = {++count}; });
  }
  return program;
}

/// `reduce_mean` for `reduce` with the mode "mean", and `add` for `combine` with the kind "add".
std::optional<ValidCase> with_special_op(Case program, std::size_t index) {
  Step& step = program.steps[index];
  const auto is_choice = [&](const Argument& argument) {
    return schema_of(step.op)[argument.parameter].takes(Form::choice) && argument.term.is<std::string>();
  };
  const auto choice = std::ranges::find_if(step.arguments, is_choice);
  if (choice == step.arguments.end()) return std::nullopt;
  const std::string& text = choice->term.as<std::string>();
  const OpSchema* special = find_schema(step.op + "_" + text);
  if (special == nullptr) special = find_schema(text);
  if (special == nullptr || special->family != schema_of(step.op).family) return std::nullopt;
  step.arguments.erase(choice);
  return with_op(std::move(program), index, *special);
}

bool fails_alike(Trials& trials, const std::optional<ValidCase>& variant, std::size_t index,
                 Symptom symptom) {
  if (!variant || trials.is_spent()) return false;
  symptom.op = variant->program.steps[index].op;
  return trials.verdict_on_refitted(*variant).find(symptom) != nullptr;
}

/// Whether to leave a need out of the signature, since another accounts for it: the shortest of unequal rows
/// is often empty, and the way that a kernel treats inf and NaN hangs on the layout.
bool is_implied(const std::string& need, const std::vector<std::string>& needs) {
  const auto has = [&](const char* other) { return std::ranges::contains(needs, other); };
  if (need == "batched") return has("ragged");
  if (need == "nested" || need == "partial") return true;  // kinds of `ragged` and of `broadcast`
  if (need == "empty") return has("batched");
  return (need == "order" || need == "strides") && has("nonfinite");
}

}  // namespace

std::string blamed_for(const Exception& exception) {
  std::string raiser = exception.function.substr(exception.function.rfind('.') + 1);
  // A private helper is code that its callers share.
  if (raiser.starts_with('_') && !raiser.starts_with("__")) return raiser;
  // An op that only moves elements takes any valid tensor, so it is at fault, not the op that called it.
  const OpSchema* op = find_schema(raiser);
  return op != nullptr && op->purpose == Purpose::rearrangement && !exception.caller.empty()
             ? raiser
             : exception.caller;
}

std::string site_of(const Exception& exception) {
  const auto words = exception.message | std::views::split(' ') |
                     std::views::transform([](auto word) { return std::string_view(word); }) |
                     std::views::filter(is_plain) | std::views::take(words_of_a_message) |
                     std::ranges::to<std::vector>();
  return fmt::format("{}{}{}{}", exception.type, exception.function.empty() ? "" : " in ", exception.function,
                     words.empty() ? "" : fmt::format(" ({})", fmt::join(words, " ")));
}

std::string first_op_alike(Trials& trials, const FailingCase& failing_case) {
  const Failure& failure = failing_case.failure;
  const std::size_t index = failure.culprit.value_or(failure.step);
  if (!schema_of(failing_case.program.steps[index].op).is_op() || !failure.symptom.caller.empty())
    return failure.symptom.op;
  Case program = failing_case.program;
  if (auto special = with_special_op(program, index); fails_alike(trials, special, index, failure.symptom))
    program = special.value().program;

  const OpSchema& own = schema_of(program.steps[index].op);
  const std::array programs{program, with_distinct_floats(program)};
  for (const OpSchema& sibling : std::span(all_schemas().data(), &own)) {
    const auto shows_it = [&](const Case& each) {
      return fails_alike(trials, with_op(each, index, sibling), index, failure.symptom);
    };
    if (sibling.family == own.family && std::ranges::any_of(programs, shows_it))
      return std::string(sibling.name);
  }
  return std::string(own.name);
}

std::vector<Case> variants_with_other_ops(const FailingCase& failing_case) {
  const std::size_t index = failing_case.failure.culprit.value_or(failing_case.failure.step);
  const OpSchema& own = schema_of(failing_case.program.steps[index].op);
  const Case distinct = with_distinct_floats(failing_case.program);
  std::vector<Case> variants;
  for (const OpSchema& sibling : all_schemas()) {
    if (!own.is_op() || sibling.family != own.family || &sibling == &own) continue;
    if (auto variant = with_op(distinct, index, sibling)) variants.push_back(std::move(variant->program));
  }
  return variants;
}

std::vector<std::string> causes_of(const std::string& op, const Symptom& symptom,
                                   const std::vector<Need>& needs) {
  const auto names = needs | std::views::transform(&Need::name) | std::ranges::to<std::vector>();
  if (is_named_by_site(symptom.kind)) {
    if (symptom.site.empty()) return {};
    if (!std::ranges::contains(names, negative_need)) return {symptom.site};
    return {symptom.site, std::string(negative_need)};
  }
  if (symptom.site == "feature_dim" || symptom.site == "sparse_dim") return {symptom.site};
  std::vector<std::string> causes = names;
  std::erase_if(causes, [&](const std::string& need) {
    const bool is_in_op = need.contains('=') && op.ends_with("_" + need.substr(need.find('=') + 1));
    return is_in_op || is_implied(need, names);
  });
  return causes;
}

bool looks_like_signature(const std::string& text) {
  const std::string scope = scope_of_signature(text);
  if (scope == text || scope.contains(' ')) return false;
  const std::string kind = scope_of_signature(text.substr(scope.size() + 2));
  return std::ranges::any_of(std::views::iota(0, std::to_underlying(FailureKind::missing) + 1),
                             [&](int number) { return name_of(FailureKind(number)) == kind; });
}

std::string signature_text(const std::string& op, const Symptom& symptom, const std::vector<Need>& needs) {
  std::string scope = symptom.caller.empty() ? op : symptom.caller;
  std::vector<std::string> causes = causes_of(op, symptom, needs);
  if (symptom.is_in_model() && !is_named_by_site(symptom.kind)) {
    if (!symptom.site.empty()) causes.insert(causes.begin(), symptom.site);
    if (symptom.module != op) causes.insert(causes.begin(), symptom.module);
  }
  // Dims that are confused by their labels are confused in each op that makes a dim.
  const auto is_label = [](const std::string& need) { return need == "kind" || need == "name"; };
  if (symptom.site == equality_site && std::ranges::any_of(causes, is_label)) {
    scope = "dim";
    std::erase_if(causes, std::not_fn(is_label));
  }
  return fmt::format("{}: {}{}{}", scope, name_of(symptom.kind), causes.empty() ? "" : ": ",
                     fmt::join(causes, ", "));
}

}  // namespace dimfuzz
