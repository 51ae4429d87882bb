// `dimfuzz report` and `merge`, which work on output folders and start no target.
#include "cli/folders.hpp"

#include <fstream>
#include <ranges>

#include "cli/commands.hpp"
#include "lang/error.hpp"
#include "lang/print.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/markdown.hpp"
#include "report/text.hpp"
#include "store/store.hpp"

namespace dimfuzz::cli {
namespace {

namespace fs = std::filesystem;

TestCase as_test(const Group& group, BaseStatus status) {
  const StoredFinding& lead = *group.front();
  std::string text =
      fmt::format("{}\n{}\n{}", lead.failure.detail, describe_explanation(lead), print(lead.program));
  if (group.size() > 1) text += "\nWith the same cause:\n";
  for (const StoredFinding* folded : group | std::views::drop(1))
    text += fmt::format("  {}\n", label_of(*folded));
  if (status == BaseStatus::regression) return {lead.signature(), "failure", text, lead.likeliest_place()};
  return {fmt::format("{}: {}", name_of(status), lead.signature()), "skipped", text, lead.likeliest_place()};
}

/// What makes a run red fails, a fixed case passes, and the rest is skipped.
std::vector<TestCase> as_tests(const Summary& summary, std::size_t unshrunk) {
  std::vector<TestCase> tests{{"the run is complete"}};
  for (const std::string& reason : shortfalls_of(summary, unshrunk))
    tests.front() = {tests.front().name, "error", tests.front().message + reason + '\n'};
  for (const BaseStatus status : {BaseStatus::regression, BaseStatus::changed, BaseStatus::old}) {
    for (const Group& group : groups_with(status, summary)) tests.push_back(as_test(group, status));
  }
  for (const KnownCase& known_case : summary.known) {
    using enum KnownCase::Status;
    const char* outcome = known_case.status == changed ? "failure"
                          : known_case.status == fixed ? ""
                                                       : "skipped";
    tests.emplace_back(
        known_case.file, outcome,
        "known: " + known_case.title + (known_case.note.empty() ? "" : "; " + known_case.note));
  }
  return tests;
}

/// A run makes `findings/` at once, and its summary only when the target is up.
bool has_saved_nothing(const fs::path& folder) {
  return fs::is_directory(folder) && !fs::exists(folder / "summary.json") &&
         (fs::exists(folder / "findings") || fs::exists(folder / ".lock"));
}

}  // namespace

void warn_of_losses(const Summary& summary) {
  for (const std::string& loss : losses_of(summary)) fmt::println(stderr, "dimfuzz: warning: {}", loss);
}

void require_own_report(const fs::path& folder) {
  const fs::path page = folder / "report.html";
  if (std::error_code unreadable; !fs::exists(page, unreadable)) return;
  std::string start(1024, ' ');
  std::ifstream(page).read(start.data(), std::ssize(start));
  if (!is_html_report(start))
    throw BadInput(page.string() +
                   " was not written by dimfuzz, and would be replaced; move it, or use another folder");
}

fs::path write_report(const fs::path& folder, const Summary& summary) {
  require_own_report(folder);
  fs::path page = folder / "report.html";
  write_whole(page, html_report(summary, unshrunk_in(folder).size()));
  return page;
}

fs::path unused_path(const fs::path& stem, const std::string& extension) {
  fs::path path = stem.string() + extension;
  for (int number = 2; fs::exists(path); ++number)
    path = fmt::format("{}-{}{}", stem.string(), number, extension);
  return path;
}

ExitStatus report(const ReportOptions& options) {
  const Summary summary = read_summary(options.folder);
  warn_of_losses(summary);
  const std::size_t unshrunk = unshrunk_in(options.folder).size();
  if (options.junit) write_whole(*options.junit, junit(summary.subject.target, as_tests(summary, unshrunk)));
  fmt::println(stderr, "Wrote {}.", write_report(options.folder, summary).string());
  fmt::print("{}", markdown_summary(summary, unshrunk));
  return clean;
}

ExitStatus merge(const MergeOptions& options) {
  const fs::path& out = options.out;
  const std::vector saved(std::from_range,
                          options.folders | std::views::filter(std::not_fn(has_saved_nothing)));
  if (saved.empty()) throw TargetError("every one of these runs ended before it saved anything");
  // Beforehand, so that a bad folder leaves no half merge.
  const Summary first = read_summary(saved.front());
  for (const fs::path& folder : saved) require_mergeable(folder, read_summary(folder), first);
  require_own_report(out);
  Store store(out);
  for (const fs::path& folder : options.folders) {
    if (!std::ranges::contains(saved, folder)) store.note_empty(folder);
  }
  for (const fs::path& folder : saved) store.merge(folder);

  const Summary& summary = store.summary();
  warn_of_losses(summary);
  const std::vector<std::string> shortfalls = shortfalls_of(summary, unshrunk_in(out).size());
  fmt::println("{}", describe_run(summary));
  for (const std::string& reason : shortfalls) fmt::println("{}", reason);
  for (const std::string& line : describe_comparison(summary)) fmt::println("{}", line);
  if (const auto changed = summary.known_as(KnownCase::Status::changed); !changed.empty())
    fmt::println("Failing in another way than recorded: {}.", counted(changed.size(), "known case"));
  const std::vector<Group> fresh = groups_with(BaseStatus::regression, summary);
  fmt::println("{}; see {}.", counted(fresh, summary.base ? "regression" : "new finding"),
               write_report(out, summary).string());
  fmt::print("{}", table_of(fresh));
  if (summary.is_red()) return found;
  return shortfalls.empty() ? clean : unchecked;
}

}  // namespace dimfuzz::cli
