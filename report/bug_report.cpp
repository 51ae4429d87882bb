#include "report/bug_report.hpp"

#include <algorithm>
#include <ranges>
#include <regex>

#include "lang/print.hpp"
#include "report/headline.hpp"
#include "store/summary.hpp"

namespace dimfuzz {
namespace {

constexpr std::size_t most_places = 5;

/// Shows the text as it is, anywhere but at the start of a line. An underscore inside a word is no markup.
std::string prose(const std::string& text) {
  static const std::regex control(R"([\x00-\x1f\x7f])");
  static const std::regex markup(R"([\\`*\[\]<>&#~$]|\b_|_\b)");
  return std::regex_replace(std::regex_replace(text, control, " "), markup, R"(\$&)");
}

std::string link_to(const std::string& link) {
  static const std::regex address(R"(https?://[!-;=?-~]+)");
  return std::regex_match(link, address) ? "<" + link + ">" : span(link);
}

/// Those that lead to the failure, which the last one shows.
std::string steps_of(const Finding& finding) {
  std::string text;
  for (const Step& step : finding.program.steps | std::views::take(finding.failure.step + 1)) {
    if (!step.op.starts_with("expect")) text += print(step) + "\n";
  }
  return text;
}

std::string right_result(const Step& expect) {
  std::string text = fmt::format("- {} is {}", span(print(expect["x"])), span(print(expect["values"])));
  if (!expect["dims"].items().empty()) text += " over " + span(print(expect["dims"]));
  for (const char* field : {"dtype", "sparse_dim", "feature_dim"}) {
    if (const Term* given = expect.find(field)) text += ", " + span(field + ("=" + print(*given)));
  }
  return text + "\n";
}

std::string expected(const Finding& finding) {
  const FailureKind kind = finding.failure.symptom.kind;
  if (finding.failure.symptom.site == "causal")
    return "The first frames give the same results without the rest.\n";
  if (finding.failure.symptom.is_in_model()) return "Each sequence gives the results that it gives alone.\n";
  if (kind == FailureKind::accepted_invalid) return "The last call raises an exception.\n";
  if (kind == FailureKind::input_changed) return "The last call leaves its inputs as they were.\n";
  const auto is_expect = [](const Step& step) { return step.op == "expect"; };
  std::string results;
  bool has_open_cell = false;
  for (const Step& expect :
       finding.program.steps | std::views::drop(finding.failure.step) | std::views::filter(is_expect)) {
    results += right_result(expect);
    for_each_term(expect["values"],
                  [&](const Term& term) { has_open_cell |= term == named(std::string(placeholder)); });
  }
  if (results.empty()) return "The last call is valid, and returns what the test below asserts.\n";
  const bool is_own = finding.failure.symptom.site == expect_site;
  return fmt::format("{} the following.{}\n\n{}",
                     is_own ? "The case expects" : "The last call is valid, and returns",
                     has_open_cell ? " `_` stands for any value." : "", results);
}

std::string needs_of(const Finding& finding) {
  std::string items;
  for (const auto& [name, evidence] : finding.needs) {
    if (name != expect_site) items += fmt::format("- {}: {}\n", span(name), prose(evidence));
  }
  return (items.empty() ? "" : "\nThe failure needs:\n\n" + items) +
         (finding.is_flaky ? "\nIt did not come back in a fresh process.\n" : "") +
         (finding.is_shared_with_eager
              ? "\nIt fails alike on eager PyTorch, so the back end is not at fault.\n"
              : "");
}

std::string places_of(const Finding& finding) {
  if (finding.where.empty()) return "";
  std::string text = "\n## Where\n\nThe likeliest lines come first.\n\n";
  for (const Place& place : finding.where | std::views::take(most_places)) {
    text += fmt::format("- {}{} in {}\n", place.module.empty() ? "" : span(place.module) + ", at ",
                        span(fmt::format("{}:{}", place.file, place.line)), span(place.function));
  }
  return text;
}

}  // namespace

std::string to_markdown(const BugReport& report) {
  const Finding& finding = report.finding;
  std::string text = fmt::format(
      "# {}\n\n", prose(report.title.empty() ? headline(finding.failure, finding.needs) : report.title));
  if (!report.reason.empty()) text += fmt::format("**Why it is a bug:** {}\n\n", prose(report.reason));
  if (!report.link.empty()) text += fmt::format("**See also:** {}\n\n", link_to(report.link));
  text += fmt::format("Seen on {}{}. In short:\n\n{}", span(report.library),
                      report.torch_version.empty() ? "" : ", with PyTorch " + span(report.torch_version),
                      block({"python", steps_of(finding)}));
  text += "\n## Expected\n\n" + expected(finding);
  text += "\n## Actual\n\n" + block({"text", finding.failure.detail}) + needs_of(finding);
  text += places_of(finding);
  text += "\n## To reproduce\n\nThis test fails until the bug is fixed.\n\n" + block(report.test);
  return text +
         fmt::format("\n## The case\n\nFound by dimfuzz {}. Save this as `bug.case`, and run {}.\n\n{}",
                     dimfuzz_version(), span(report.replay), block({"python", print(finding.program)}));
}

}  // namespace dimfuzz
