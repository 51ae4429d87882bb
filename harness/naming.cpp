#include "harness/naming.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "harness/edit.hpp"
#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "lang/signature.hpp"

namespace dimfuzz {
namespace {

/// Enough to tell the checks of one function apart. Later words often name a dtype or a variant of an op.
constexpr int words_of_a_message = 3;

bool is_plain(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](unsigned char c) { return std::isalpha(c) != 0; });
}

std::optional<ValidCase> with_op(Case program, std::size_t index, const Signature& op) try {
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

}  // namespace

std::string site_of(const Exception& exception) {
  const auto words = exception.message | std::views::split(' ') |
                     std::views::transform([](auto word) { return std::string_view(word); }) |
                     std::views::filter(is_plain) | std::views::take(words_of_a_message) |
                     std::ranges::to<std::vector>();
  return fmt::format("{}{}{}{}", exception.type, exception.function.empty() ? "" : " in ", exception.function,
                     words.empty() ? "" : fmt::format(" ({})", fmt::join(words, " ")));
}

std::string first_op_alike(Trials& trials, const Specimen& specimen) {
  const Failure& failure = specimen.failure;
  const std::size_t index = failure.culprit.value_or(failure.step);
  const Signature& own = signature_of(specimen.program.steps[index].op);
  if (!own.is_op() || !failure.symptom.caller.empty()) return failure.symptom.op;
  const std::array programs{specimen.program, with_distinct_floats(specimen.program)};
  for (const Signature& sibling : std::span(all_signatures().data(), &own)) {
    if (sibling.family != own.family || trials.is_spent()) continue;
    Symptom alike = failure.symptom;
    alike.op = sibling.name;
    for (const Case& program : programs) {
      const std::optional<ValidCase> swapped = with_op(program, index, sibling);
      if (swapped && trials.verdict(swapped->program).find(alike) != nullptr) return alike.op;
    }
  }
  return failure.symptom.op;
}

std::string signature_text(const std::string& op, const Symptom& symptom, const std::vector<Need>& needs) {
  std::string scope = symptom.caller.empty() ? op : symptom.caller;
  auto causes = needs | std::views::transform(&Need::name) | std::ranges::to<std::vector>();
  if (is_named_by_site(symptom.kind)) causes = {symptom.site};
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
