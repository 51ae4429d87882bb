#include "harness/finding.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "harness/edit.hpp"
#include "harness/expect.hpp"
#include "lang/print.hpp"
#include "reference/evaluate.hpp"

namespace dimfuzz {
namespace {

std::optional<Specimen> reproduce(Target& target, Trials& trials, const Case& program,
                                  Observe observe = Observe::every_step) {
  std::optional<ValidCase> valid = refit(program);
  target.restart();
  return valid ? trials.run(*std::move(valid), observe) : std::nullopt;
}

/// Names the failing step's discarded results, so that an `expect` can speak of them.
Case with_named_results(Case program, std::size_t index) {
  for (std::string& name : program.steps[index].results) {
    if (name == placeholder) name = fresh_name(program, "result");
  }
  return program;
}

Case with_expects(const Specimen& specimen) {
  const std::size_t failing = specimen.failure.step;
  reference::Scope scope;
  for (std::size_t index = 0; index <= failing; ++index) {
    assign(specimen.program.steps[index], specimen.results[index], scope);
  }
  Case program = specimen.program;
  program.steps.insert_range(program.steps.begin() + failing + 1,
                             write_expects(program.steps[failing], specimen.results[failing], scope));
  return program;
}

/// An unmet `expect` fails whatever the values are, so only the steps that it does not need can go.
Finding unmet_expectation(const Case& program, Failure failure) {
  const Case needed = ancestry(program, failure.step);
  failure.step = needed.steps.size() - 1;
  return {needed, std::move(failure), {{std::string(expect_site)}}};
}

std::string indented(std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  auto lines = text | std::views::split('\n') |
               std::views::transform([](auto line) { return std::string_view(line); });
  return fmt::format("  {}", fmt::join(lines, "\n  "));
}

}  // namespace

std::string Finding::signature() const {
  const auto& [op, kind, site] = failure.symptom;
  const std::string cause = kind == FailureKind::raised
                                ? site
                                : fmt::to_string(fmt::join(needs | std::views::transform(&Need::name), ", "));
  return fmt::format("{}: {}{}{}", op, name_of(kind), cause.empty() ? "" : ": ", cause);
}

bool Finding::is_minor() const {
  const auto has = [&](std::string_view need) { return std::ranges::contains(needs, need, &Need::name); };
  const bool has_bad_index = failure.symptom.kind == FailureKind::raised && has("padding");
  return failure.symptom.site == "feature_dim" || has("nonfinite-padding") || has_bad_index;
}

Finding investigate(Target& target, const Case& program, const Failure& failure,
                    const std::optional<Origin>& origin) {
  if (failure.symptom.site == expect_site) return unmet_expectation(program, failure);
  Trials trials(target, failure.symptom);
  const Case bare = without_steps(program, [&](std::size_t i) { return program.steps[i].op == "expect"; });
  std::optional<Specimen> specimen = reproduce(target, trials, bare);
  if (!specimen && origin) {
    std::vector<Case> history = origin->earlier();
    history.push_back(bare);
    specimen = reproduce(target, trials, joined(history));
  }
  if (!specimen) return {.program = program, .failure = failure, .is_flaky = true};

  specimen = shrink(trials, *std::move(specimen));
  Case tidy = with_named_results(specimen->program, specimen->failure.step);
  if (origin) tidy = with_plain_names(tidy);
  if (std::optional<ValidCase> valid = refit(tidy); valid && tidy != specimen->program) {
    specimen = trials.run(*std::move(valid)).value_or(*specimen);
  }
  Finding finding{with_expects(*specimen), specimen->failure, find_needs(trials, *specimen)};
  finding.is_flaky = !reproduce(target, trials, specimen->program, Observe::at_the_end);
  return finding;
}

std::string describe(const Finding& finding, const Capabilities& target) {
  const Failure& failure = finding.failure;
  const Step& source = finding.program.steps[failure.step];
  std::string text = fmt::format("{} in {} on {} {}\n\n  {} | {}\n\n{}\n", name_of(failure.symptom.kind),
                                 failure.symptom.op, target.library, target.version, source.position.line,
                                 print(source), indented(failure.detail));
  for (const auto& [name, passes_when] : finding.needs) {
    if (name == expect_site) continue;
    text +=
        fmt::format("  needs: {}{}\n", name, passes_when.empty() ? "" : " (passes when " + passes_when + ")");
  }
  if (finding.is_flaky) text += "  flaky: it did not come back in a fresh process\n";
  return text;
}

}  // namespace dimfuzz
