#include "report/markdown.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "report/markdown_quoting.hpp"
#include "report/shortfalls.hpp"
#include "report/text.hpp"

namespace dimfuzz {
namespace {

/// The report has the rest.
constexpr std::size_t most_listed = 50;

std::string list(std::string_view heading, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string text = fmt::format("\n### {}\n\n", heading);
  for (const std::string& item : items | std::views::take(most_listed))
    text += fmt::format("- {}\n", span(item));
  if (items.size() > most_listed) text += fmt::format("- and {} more\n", items.size() - most_listed);
  return text;
}

}  // namespace

std::string markdown_summary(const Summary& summary, std::size_t unshrunk) {
  using std::views::transform;
  const Stream total = summary.total();
  const auto findings = [&](BaseStatus status) {
    const auto entry = [&](const Group& group) {
      const StoredFinding& lead = *group.front();
      return fmt::format("{}: {}{}{}", severity_of(lead), with_count(lead, total),
                         group.size() > 1 ? fmt::format(", and {} more", group.size() - 1) : "",
                         lead.where.empty() ? "" : "; at " + describe(lead.where.front()));
    };
    return std::vector(std::from_range, groups_with(status, summary) | transform(entry));
  };
  const auto known = [&](KnownCase::Status status) {
    const auto entry = [](const KnownCase& each) {
      return each.title + (each.note.empty() ? "" : ": " + each.note);
    };
    return std::vector(std::from_range, summary.known_as(status) | transform(entry));
  };
  using enum KnownCase::Status;
  const std::vector<std::string> fresh = findings(BaseStatus::regression);
  std::string text =
      fmt::format("## dimfuzz on {}: {}, {} known, {} fixed{}\n\n{}\n", span(summary.subject.target),
                  summary.base ? counted(fresh.size(), "regression") : fmt::format("{} new", fresh.size()),
                  known(failing).size(), known(fixed).size(),
                  known(changed).empty() ? "" : ", " + counted(known(changed).size(), "changed known case"),
                  span(describe_run(summary)));
  for (const std::string& warning : shortfalls_of(summary, unshrunk))
    text += fmt::format("\n**{}**\n", span(warning));
  if (summary.base)
    text += "\n" + block({"text", fmt::to_string(fmt::join(describe_comparison(summary), "\n"))});
  return text + list(summary.base ? "Regressions" : "New", fresh) +
         list("Known, but failing in another way", known(changed)) +
         list("Changed", findings(BaseStatus::changed)) + list("Fixed", known(fixed)) +
         list("Passing, but not shown to be fixed", known(passing)) + list("Old", findings(BaseStatus::old));
}

}  // namespace dimfuzz
