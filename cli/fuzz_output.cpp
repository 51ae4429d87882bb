#include "cli/fuzz_output.hpp"

#include <algorithm>
#include <ranges>

#include "cli/annotations.hpp"
#include "cli/folders.hpp"
#include "cli/terminal.hpp"
#include "report/text.hpp"

namespace dimfuzz::cli {
namespace {

constexpr std::size_t most_printed_in_full = 3;
/// The report has the rest.
constexpr std::size_t most_skip_reasons = 5;
/// GitHub shows no more for one step.
constexpr std::size_t most_annotations = 10;

void print_skips(const Tally& tally) {
  const auto reasons = commonest_first(tally.skipped);
  for (const auto& [reason, count] : reasons | std::views::take(most_skip_reasons))
    fmt::println("Skipped {}: {}.", counted(count, "step"), reason);
  const auto rest = reasons | std::views::drop(most_skip_reasons) | std::views::values;
  if (rest.empty()) return;
  fmt::println("Skipped {} for {}, which the report lists.",
               counted(std::ranges::fold_left(rest, std::int64_t{0}, std::plus()), "step"),
               counted(rest.size(), "other reason"));
}

void print_checked(const Result& result, const TargetOptions& target) {
  const Progress& done = result.progress;
  const Tally& tally = done.tally;
  fmt::println("Checked {} in {}, in {:.1f} s ({:.{}f} cases a second).",
               counted(tally.steps_checked, "step"), counted(done.cases, "case"), done.seconds,
               done.cases / done.seconds, done.cases < 10 * done.seconds ? 1 : 0);
  if (!is_model_target(target.name) || tally.elements_unspecified > 0) {
    fmt::println("{}: {} of {}.",
                 is_model_target(target.name) ? "NaN or inf, even alone" : "Left unspecified",
                 grouped(tally.elements_unspecified), counted(tally.elements, "element"));
  }
  print_skips(tally);
  if (result.lacking_ops > 0) {
    fmt::println("Not generated: {} that the target lacks; see {}.", counted(result.lacking_ops, "op"),
                 command_line("ops", target));
  }
  if (!done.known.empty()) fmt::println("Not reported: {}.", counted(done.known.size(), "known finding"));
}

void print_known(const Summary& summary, const std::string& accept) {
  using enum KnownCase::Status;
  for (const KnownCase& known_case : summary.known_as(fixed))
    fmt::println("Known, and now fixed: {} ({})", known_case.title, known_case.file);
  std::map<std::string, std::int64_t> passes;
  for (const KnownCase& known_case : summary.known_as(passing)) ++passes[known_case.note];
  for (const auto& [note, count] : passes)
    fmt::println("Passing, but not shown to be fixed: {} ({}).", counted(count, "known case"), note);
  if (const auto untested = summary.known_as(skipped); !untested.empty())
    fmt::println("Not testable on this target: {}.", counted(untested.size(), "known case"));
  const auto unrecorded = std::ranges::count(summary.known_as(failing), false, &KnownCase::is_recorded);
  if (unrecorded > 0 && !accept.empty()) {
    fmt::println("Shrunk again, for want of a record: {}. To record them: {}",
                 counted(unrecorded, "known case"), accept);
  }
}

void print_changed_known(const Summary& summary) {
  const std::vector<KnownCase> changed = summary.known_as(KnownCase::Status::changed);
  if (changed.empty()) return;
  fmt::println("\nFailing in another way than recorded: {}.", counted(changed.size(), "known case"));
  for (const KnownCase& known_case : changed)
    fmt::println("  {} ({})\n      {}", known_case.title, known_case.file, known_case.note);
}

void print_groups(const std::string& heading, const std::vector<Group>& groups) {
  if (!groups.empty()) fmt::print("\n{}\n{}", heading, table_of(groups));
}

void print_no_findings(const TargetOptions& target, const FuzzOptions& options) {
  fmt::println("\nNo findings. To try next:");
  if (target.name == "impl") {
    fmt::println("  {}\n      a RETURNN release with real bugs",
                 command_line("fuzz", {"returnn@1.20250119.205709"}));
    fmt::println("  {}\n      guided by coverage", command_line("fuzz", target, {"--engine", "libfuzzer"}));
  }
  std::vector<std::string> longer{"--time", "600", "--jobs", "2"};
  if (options.known) longer.insert(longer.end(), {"--known", *options.known});
  fmt::println("  {}\n      a longer run", command_line("fuzz", target, longer));
}

}  // namespace

void print_known_origins(const std::vector<KnownFile>& cases, RecordedVersions& versions,
                         const Subject& target) {
  std::map<std::string, std::int64_t> origins;
  for (const KnownFile& known : cases) {
    if (!known.seen_on || versions.is_target(*known.seen_on)) continue;
    const Subject& seen = *known.seen_on;
    const std::string name =
        seen.library.empty() ? describe(seen) : fmt::format("{} {}", seen.library, seen.version);
    if (!is_same_library(seen, target)) {
      ++origins["another library, " + name];
    } else if (!seen.version.empty() && seen.version != target.version) {
      ++origins["another version, " + name];
    } else if (!seen.torch_version.empty() && seen.torch_version != target.torch_version) {
      ++origins["another version of PyTorch, " + seen.torch_version];
    } else if (!seen.source_digest.empty() && seen.source_digest != target.source_digest) {
      ++origins["another version of the source of " + name];
    }
  }
  for (const auto& [origin, count] : origins)
    fmt::println("Recorded on {}: {}.", origin, counted(count, "known case"));
}

void FindingPrinter::consider(const StoredFinding& finding, const Summary& summary) {
  if (finding.status == BaseStatus::changed) return;  // it is not why a run is red
  if (printed_ >= most_printed_in_full || (printed_ > 0 && finding.is_minor())) return;
  const auto is_news = [&](const Group& group) {
    return group.front() == &finding && (group.size() == 1 || finding.failure.symptom.is_in_model());
  };
  if (printed_ > 0 && std::ranges::none_of(groups_of(summary.findings), is_news)) return;
  ++printed_;
  fmt::println("{}{}  replay: {}\n",
               with_headline(describe_failure(finding.program, finding.failure, display_name(summary.subject),
                                              finding.needs)),
               describe_explanation(finding),
               command_line("replay", target_, base_.with_flags({finding.file})));
  std::fflush(stdout);
}

void print_outcome(const Result& result, const Store& store, const TargetOptions& target,
                   const FuzzOptions& options, bool is_complete) {
  const Summary& summary = store.summary();
  const std::filesystem::path known = options.known.value_or("known");
  const std::string accept =
      known == shipped_known ? "" : command_line("accept", {}, {"--known", known, store.folder()});
  print_checked(result, target);
  print_known(summary, accept);
  for (const std::string& line : describe_comparison(summary)) fmt::println("{}", line);
  fmt::println("The report is {}.", write_report(store.folder(), summary).string());

  print_changed_known(summary);
  print_groups("Wrong on the base too, but in another way:", groups_with(BaseStatus::changed, summary));
  const std::vector<Group> groups = groups_with(BaseStatus::regression, summary);
  for (const Group& group : groups | std::views::take(most_annotations))
    annotate(*group.front(), result.capabilities);
  print_groups(fmt::format("{} in {}, worst first:", counted(groups, summary.base ? "regression" : "finding"),
                           store.folder().string()),
               groups);
  if (!summary.is_red()) {
    if (!is_complete) return;
    return summary.base ? fmt::println("\nNo regressions.") : print_no_findings(target, options);
  }
  const std::filesystem::path first = groups.empty()
                                          ? summary.known_as(KnownCase::Status::changed).front().file
                                          : groups.front().front()->file.string();
  fmt::println("\nTo try next:\n  {}\n      the first of them, explained",
               command_line("replay", target, options.base.with_flags({first})));
  if (accept.empty() || summary.base) return;
  fmt::println("  {}\n  {}\n      a run that reports new ones only", accept,
               command_line("fuzz", target, {"--known", known}));
}

}  // namespace dimfuzz::cli
