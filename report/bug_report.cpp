#include "report/bug_report.hpp"

#include <fmt/format.h>

#include "harness/summary.hpp"
#include "lang/print.hpp"

namespace dimfuzz {

std::string bug_report(const Finding& finding, const Capabilities& target, const Snippet& test,
                       const std::string& replay) {
  const Failure& failure = finding.failure;
  std::string text = fmt::format(
      "# {} in {}\n\nOn {}, with PyTorch {}, this call:\n\n{}\ngives:\n\n{}", name_of(failure.symptom.kind),
      span(failure.symptom.op), span(target.library + " " + target.version), span(target.torch_version),
      block({"python", print(finding.program.steps[failure.step])}), block({"text", failure.detail}));
  if (!finding.needs.empty()) text += "\nThe failure needs:\n\n";
  for (const auto& [name, evidence] : finding.needs)
    text += fmt::format("- {}: {}\n", span(name), span(evidence));
  if (finding.is_flaky) text += "\nIt did not come back in a fresh process.\n";
  return text + fmt::format(
                    "\n## To reproduce\n\nThis test asserts the right values.\n\n{}\n"
                    "## The case\n\nFound by dimfuzz {}. Save this as `bug.case`, and run {}.\n\n{}",
                    block(test), dimfuzz_version(), span(replay), block({"python", print(finding.program)}));
}

}  // namespace dimfuzz
