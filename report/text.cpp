#include "report/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <regex>
#include "targets/open.hpp"

namespace dimfuzz {
namespace {

std::string shell_word(const std::string& word) {
  static const std::regex plain(R"([\w@%+=:,./-]+)");
  static const std::regex quote("'");
  return std::regex_match(word, plain) ? word : "'" + std::regex_replace(word, quote, R"('\'')") + "'";
}

/// summary.json has the rest.
constexpr std::size_t most_files_listed = 12;
constexpr std::size_t most_groups_listed = 8;

void add_list(std::vector<std::string>& lines, const std::string& heading,
              const std::vector<std::string>& files) {
  if (files.empty()) return;
  lines.push_back(heading);
  for (const std::string& file : files | std::views::take(most_files_listed)) lines.push_back("  " + file);
  if (files.size() > most_files_listed)
    lines.push_back(fmt::format("  and {}, listed in summary.json",
                                counted(files.size() - most_files_listed, "more file")));
}

/// Such as "array.py: 3, 10-14".
std::vector<std::string> ranges_by_file(const std::set<SourceLine>& lines) {
  const auto in_one_file = [](const SourceLine& a, const SourceLine& b) { return a.file == b.file; };
  const auto are_adjacent = [](const SourceLine& a, const SourceLine& b) { return a.line + 1 == b.line; };
  const auto span = [](const auto& run) {
    const std::int64_t first = run.front().line;
    return first == run.back().line ? fmt::to_string(first) : fmt::format("{}-{}", first, run.back().line);
  };
  std::vector<std::string> files;
  for (const auto& file : lines | std::views::chunk_by(in_one_file)) {
    const std::vector spans(std::from_range,
                            file | std::views::chunk_by(are_adjacent) | std::views::transform(span));
    files.push_back(fmt::format("{}: {}", file.front().file, fmt::join(spans, ", ")));
  }
  return files;
}

}  // namespace

std::string grouped(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string shell_line(const std::vector<std::string>& words) {
  return fmt::to_string(fmt::join(words | std::views::transform(shell_word), " "));
}

std::vector<std::pair<std::string, std::int64_t>> commonest_first(
    const std::map<std::string, std::int64_t>& counts) {
  std::vector<std::pair<std::string, std::int64_t>> sorted(std::from_range, counts);
  std::ranges::stable_sort(sorted, std::greater(), &std::pair<std::string, std::int64_t>::second);
  return sorted;
}

std::string describe_run(const Summary& summary) {
  const Subject& subject = summary.subject;
  const Stream total = summary.total();
  const auto seeds = summary.streams | std::views::transform(&Stream::seed) | std::ranges::to<std::set>();
  return fmt::format("{}, PyTorch {}, {}; dimfuzz {}, seed {}. Compared {} of {} in {}, in {:.0f} s.",
                     display_name(subject), subject.torch_version, subject.device, dimfuzz_version(),
                     fmt::join(seeds, ", "), grouped(total.tally.steps_checked),
                     counted(total.tally.steps, "step"), counted(total.cases, "case"), total.seconds);
}

std::vector<std::string> describe_comparison(const Summary& summary) {
  if (!summary.base) return {};
  const Subject& base = *summary.base;
  const Stream total = summary.total();
  const std::int64_t old =
      std::ranges::fold_left(total.old_failures | std::views::values, std::int64_t{0}, std::plus());
  std::vector lines{fmt::format("The base is {}{}. Not reported, since it has them too: {} of {}.",
                                display_name(base),
                                base.torch_version.empty() ? "" : ", on PyTorch " + base.torch_version,
                                counted(old, "failure"), counted(total.old_failures.size(), "kind"))};
  if (is_model_target(summary.subject.target)) return lines;
  const ChangeCoverage& change = summary.change;
  if (!change.unaimed.empty()) {
    lines.push_back(
        fmt::format("The run was not aimed, and cannot say which changed lines it ran: {}.", change.unaimed));
  } else if (change.run.empty() && change.not_run.empty()) {
    lines.emplace_back("No line of Python code differs from the base, so the run was not aimed.");
  }
  add_list(lines, fmt::format("Changed lines that were run ({}):", change.run.size()),
           ranges_by_file(change.run));
  add_list(lines, fmt::format("Changed lines that were not run ({}):", change.not_run.size()),
           ranges_by_file(change.not_run));
  add_list(lines, "Changed files that have no coverage:", change.other_files);
  return lines;
}

std::string with_count(const StoredFinding& finding, const Stream& total) {
  const auto count = total.old_failures.find(finding.signature());
  if (finding.status != BaseStatus::old || count == total.old_failures.end()) return finding.signature();
  return fmt::format("{} ({})", count->first, counted(count->second, "time"));
}

std::string counted(const std::vector<Group>& groups, std::string_view noun) {
  // A regression's group may also hold findings that are wrong on the base too.
  std::int64_t count = 0;
  for (const Group& group : groups)
    count += std::ranges::count(group, group.front()->status, &Finding::status);
  std::string findings = counted(count, noun);
  if (groups.empty()) return findings;
  const std::int64_t others = std::ranges::distance(groups | std::views::join) - count;
  return fmt::format("{} of {}{}", counted(groups.size(), "group"), findings,
                     others == 0 ? "" : " and " + counted(others, "changed finding"));
}

std::string label_of(const Finding& finding) {
  const std::string signature = finding.signature();
  const std::string& op = finding.failure.symptom.op;
  return fmt::format("{}{}{}{}", signature, signature.starts_with(op + ':') ? "" : ", seen in " + op,
                     finding.is_flaky ? " (flaky)" : "", sharing_of(finding));
}

std::string table_of(const std::vector<Group>& groups) {
  if (groups.empty()) return "";
  std::string table = "  severity  cases  what, and where\n";
  for (const Group& group : groups | std::views::take(most_groups_listed)) {
    const StoredFinding& lead = *group.front();
    table += fmt::format("  {:<8}  {:>5}  {}\n", severity_of(lead), group.size(), label_of(lead));
    if (const auto place = lead.likeliest_place()) table += fmt::format("{:19}{}\n", "", describe(*place));
  }
  const auto rest = groups | std::views::drop(most_groups_listed);
  if (rest.empty()) return table;
  const auto minor =
      std::ranges::count_if(rest, [](const Group& group) { return group.front()->is_minor(); });
  return table + fmt::format("  The report has {} more: {} major, {} minor.\n", rest.size(),
                             std::ssize(rest) - minor, minor);
}

std::vector<std::string> losses_of(const Summary& summary) {
  std::vector<std::string> losses;
  for (const StoredFinding& finding : summary.findings) {
    if (!finding.loss.empty())
      losses.push_back(fmt::format("The case of '{}' is lost, and the finding still counts: {}",
                                   finding.signature(), finding.loss));
  }
  return losses;
}

}  // namespace dimfuzz
