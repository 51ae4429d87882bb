#include "locate/spectrum.hpp"

#include <algorithm>
#include <ranges>

#include "check/check.hpp"
#include "edit/edit.hpp"
#include "edit/modules.hpp"
#include "explain/naming.hpp"

namespace dimfuzz {
namespace {

/// Of each sort. An op may have dozens of others in its family.
constexpr std::size_t most_neighbours = 24;

/// What makes a literal is no suspect, unless the case has nothing else.
std::vector<RanFunction> functions_in(const Trace& trace, const Case& program) {
  std::vector<RanFunction> of_ops;
  std::vector<RanFunction> of_literals;
  for (const auto& [step, functions] : trace.ran)
    (is_literal(program.steps[step]) ? of_literals : of_ops).append_range(functions);
  return of_ops.empty() ? of_literals : of_ops;
}

}  // namespace

std::pair<Trace, Verdict> run_inspected(Target& target, const Case& program, const Inspection& inspection) {
  Trace trace = target.inspect(with_parameters(program), inspection);
  Verdict verdict = check(program, trace, target.capabilities());
  return {std::move(trace), std::move(verdict)};
}

bool has_hung(const Verdict& verdict) {
  return std::ranges::any_of(verdict.failures,
                             [](const Failure& each) { return each.symptom.kind == FailureKind::timeout; });
}

Spectrum own_spectrum(Target& target, const Finding& finding) {
  return {functions_in(run_inspected(target, finding.program, {.lists_lines = true}).first, finding.program)};
}

void add_neighbours(Spectrum& spectrum, Target& target, const Finding& finding) {
  const std::optional<FailingCase> failing_case = isolate(target, finding.program, finding.failure);
  if (!failing_case) return;
  for (const auto variants_of : {variants_without_needs, variants_with_other_ops}) {
    for (const Case& variant : variants_of(*failing_case) | std::views::take(most_neighbours)) {
      const std::optional<ValidCase> valid = variant == failing_case->program ? std::nullopt : refit(variant);
      if (!valid) continue;
      const auto [trace, verdict] = run_inspected(target, valid->program, {.lists_lines = true});
      if (has_hung(verdict)) return;
      const Lines lines = lines_of(functions_in(trace, valid->program));
      if (verdict.failures.empty()) {
        if (verdict.tally.skipped.empty() && verdict.tally.steps_checked > 0)
          spectrum.passing.push_back(lines);
      } else if (verdict.failures.front().symptom.kind == finding.failure.symptom.kind) {
        spectrum.failing.push_back(lines);
      }
    }
  }
}

Lines lines_of(const std::vector<RanFunction>& functions) {
  Lines lines;
  for (const RanFunction& function : functions) {
    for (const std::int64_t line : function.lines) lines.emplace(function.file, line);
  }
  return lines;
}

}  // namespace dimfuzz
