// `dimfuzz report`, `merge` and `accept`, which work on output folders and start no target.
#include "cli/folders.hpp"

#include <algorithm>

#include "cli/case_files.hpp"
#include "cli/commands.hpp"
#include "harness/store.hpp"
#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/markdown.hpp"
#include "report/text.hpp"

namespace dimfuzz::cli {
namespace {

namespace fs = std::filesystem;

/// A new finding fails, a known one is skipped, and a fixed one passes.
std::vector<TestCase> as_tests(const Summary& summary, std::size_t unshrunk) {
  std::vector<TestCase> tests{{"the run is complete"}};
  for (const std::string& warning : warnings_of(summary, unshrunk))
    tests.front() = {tests.front().name, "error", tests.front().message + warning};
  for (const StoredFinding& finding : summary.new_findings())
    tests.emplace_back(finding.signature(), "failure",
                       finding.failure.detail + "\n" + print(finding.program));
  for (const Witness& witness : summary.known) {
    const bool is_fixed = witness.status == Witness::Status::fixed;
    tests.emplace_back(witness.file, is_fixed ? "" : "skipped", "known: " + witness.title);
  }
  return tests;
}

std::vector<StoredFinding> chosen(const Summary& summary, const AcceptOptions& options) {
  if (options.ids.empty()) return summary.new_findings();
  std::vector<StoredFinding> findings;
  for (const std::string& id : options.ids) {
    const auto found = std::ranges::find(summary.findings, id, &StoredFinding::id);
    if (found == summary.findings.end())
      throw BadInput(fmt::format("{} has no finding with the id '{}'", options.run.string(), id));
    findings.push_back(*found);
  }
  return findings;
}

}  // namespace

fs::path write_report(const fs::path& folder, const Summary& summary) {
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
  const std::size_t unshrunk = unshrunk_in(options.folder).size();
  if (options.junit) write_whole(*options.junit, junit(summary.subject.target, as_tests(summary, unshrunk)));
  fmt::println(stderr, "Wrote {}.", write_report(options.folder, summary).string());
  fmt::print("{}", markdown_summary(summary, unshrunk));
  return clean;
}

ExitStatus merge(const MergeOptions& options) {
  const auto& [out, folders] = options;
  // Beforehand, so that a bad folder leaves no half merge.
  const Subject first = read_summary(folders.front()).subject;
  for (const fs::path& folder : folders) require_mergeable(folder, read_summary(folder).subject, first);
  Store store(out);
  for (const fs::path& folder : folders) store.merge(folder);
  const Summary& summary = store.summary();
  const std::size_t fresh = summary.new_findings().size();
  fmt::println("{}", describe_run(summary));
  for (const std::string& warning : warnings_of(summary, unshrunk_in(out).size()))
    fmt::println("{}", warning);
  fmt::println("{}; see {}.", counted(fresh, "new finding"), write_report(out, summary).string());
  if (fresh > 0) return found;
  return summary.total().tally.steps_checked > 0 ? clean : unchecked;
}

ExitStatus accept(const AcceptOptions& options) {
  const Summary summary = read_summary(options.run);
  const std::vector<StoredFinding> findings = chosen(summary, options);
  make_folder(options.known);
  std::set<std::string> present;
  for (const fs::path& file : case_files(options.known)) present.insert(print(parse_file(file)));

  std::int64_t accepted = 0;
  for (const StoredFinding& finding : findings) {
    const std::string text = print(finding.program);
    if (finding.is_flaky) fmt::println("Left out, since a flaky case silences nothing: {}", finding.id);
    if (finding.is_flaky || !present.insert(text).second) continue;
    write_whole(unused_path(options.known / finding.id, ".case"),
                comment("title: " + finding.signature()) + seen_on(summary.subject) + text);
    ++accepted;
  }
  fmt::println("Accepted {} into {}.", counted(accepted, "finding"), options.known.string());
  return clean;
}

}  // namespace dimfuzz::cli
