// `dimfuzz accept`.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/folders.hpp"
#include "cli/known_folder.hpp"
#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "report/text.hpp"
#include "store/store.hpp"

namespace dimfuzz::cli {
namespace {

namespace fs = std::filesystem;

/// The files of a known folder, by the text of their cases. A run's paths may be those of another machine.
using Files = std::multimap<std::string, fs::path>;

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

FailureRecord record_of(const Finding& finding, const Summary& run, bool is_shrunk) {
  return {run.subject, finding.failure, is_shrunk ? std::optional(finding.signature()) : std::nullopt,
          finding.needs, run.base && finding.status != BaseStatus::old};
}

std::vector<fs::path> files_of(const KnownCase& known_case, const Files& files) {
  std::vector<fs::path> found;
  for (auto [file, end] = files.equal_range(print(known_case.program)); file != end; ++file) {
    if (file->second.filename() == fs::path(known_case.file).filename()) found.push_back(file->second);
  }
  return found;
}

void add_findings(const std::vector<StoredFinding>& findings, const Summary& summary, const fs::path& folder,
                  Files& files) {
  std::int64_t accepted = 0;
  for (const StoredFinding& finding : findings) {
    const std::string text = print(finding.program);
    if (!finding.loss.empty()) continue;
    if (finding.is_flaky) fmt::println("Left out, since a flaky case silences nothing: {}", finding.id);
    const bool needs_base =
        finding.failure.is_refusal || finding.failure.symptom.kind == FailureKind::missing;
    if (needs_base) fmt::println("Left out, since it is a skip once the base lacks it too: {}", finding.id);
    if (finding.is_flaky || needs_base || files.contains(text)) continue;
    const fs::path file = files.emplace(text, unused_path(folder / finding.id, ".case"))->second;
    const std::string notes =
        summary.says_how_cases_fail()
            ? record_comments(record_of(finding, summary, finding.status != BaseStatus::old))
            : seen_on(summary.subject);
    write_whole(file, fmt::format("{}{}{}", comment("title: " + finding.signature() + sharing_of(finding)),
                                  notes, text));
    ++accepted;
  }
  fmt::println("Accepted {} into {}.", counted(accepted, "finding"), folder.string());
}

/// Those that had no record, and those that have changed.
void record_known(const Summary& summary, const Files& files) {
  std::int64_t recorded = 0;
  for (const KnownCase& known_case : summary.known) {
    if (!known_case.finding || known_case.is_recorded || !summary.says_how_cases_fail()) continue;
    const bool has_changed = known_case.status == KnownCase::Status::changed;
    for (const fs::path& file : files_of(known_case, files)) {
      write_record(file, record_of(*known_case.finding, summary, !has_changed));
      if (has_changed) fmt::println("Changed, so its title may no longer hold: {}", file.string());
      ++recorded;
    }
  }
  if (recorded > 0) fmt::println("Recorded how {} fail now.", counted(recorded, "known case"));
}

void prune(const Summary& summary, const Files& files) {
  std::int64_t removed = 0;
  for (const KnownCase& known_case : summary.known_as(KnownCase::Status::fixed)) {
    for (const fs::path& file : files_of(known_case, files)) {
      std::error_code error;
      fs::remove(file, error);
      if (error) throw BadInput(fmt::format("cannot remove {}: {}", file.string(), error.message()));
      fmt::println("Fixed, and removed: {}", file.string());
      ++removed;
    }
  }
  fmt::println("Removed {}.", counted(removed, "fixed case"));
}

}  // namespace

ExitStatus accept(const AcceptOptions& options) {
  const Summary summary = read_summary(options.run);
  warn_of_losses(summary);
  const std::vector<StoredFinding> findings = chosen(summary, options);
  if (options.known == shipped_known)
    throw BadInput("accept writes to a folder of your own, not to @shipped");
  if (options.prune && !summary.says_how_cases_fail())
    throw BadInput(
        "an older dimfuzz made that run, and called each case fixed that passed; fuzz again first");
  make_folder(options.known);
  Files files;
  for (const fs::path& file : case_files(options.known)) files.emplace(print(parse_file(file)), file);

  add_findings(findings, summary, options.known, files);
  if (options.ids.empty()) record_known(summary, files);
  if (options.prune) prune(summary, files);
  return clean;
}

}  // namespace dimfuzz::cli
