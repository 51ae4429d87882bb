// `dimfuzz bisect`.
#include "explain/bisect.hpp"

#include <algorithm>
#include <regex>

#include "cli/commands.hpp"
#include "cli/judgement.hpp"
#include "report/text.hpp"
#include "targets/history.hpp"

namespace dimfuzz::cli {
namespace {

/// The versions that the case's comments speak of, as in `# seen on: returnn 1.20250119.205709`.
std::vector<std::size_t> suspects_in(const Notes& notes, const std::vector<Version>& versions) {
  static const std::regex number(R"(\d\.\d{8}\.\d+)");
  std::vector<std::size_t> suspects;
  for (const char* key : {"fails on", "seen on", "passes on"}) {
    std::smatch match;
    if (!notes.contains(key) || !std::regex_search(notes.at(key), match, number)) continue;
    const std::string named = padded_release(match.str());
    const auto is_later = [&](const Version& version) { return version.number > named; };
    const auto later = std::ranges::find_if(versions, is_later);
    if (later != versions.begin()) suspects.push_back(later - versions.begin() - 1);
  }
  return suspects;
}

std::pair<Fate, std::string> try_on(const TargetOptions& target, const CaseFile& file) try {
  const Judgement judgement = judge_unshrunk(*start_worker(target.worker()), file);
  if (const auto& failure = judgement.failure)
    return {Fate::fails, fmt::format("fails: {} in {}", name_of(failure->symptom.kind), failure->symptom.op)};
  const std::string reason = judgement.skip_reason();
  return reason.empty() ? std::pair(Fate::passes, std::string("passes"))
                        : std::pair(Fate::cannot_run, "skipped: " + reason);
} catch (const TargetError& error) {
  std::string_view cause = error.what();
  while (cause.ends_with('\n')) cause.remove_suffix(1);
  return {Fate::cannot_run, fmt::format("skipped: {}", cause.substr(cause.rfind('\n') + 1))};
}

void print_change(const Bisection& result, const std::vector<Version>& versions, std::string_view noun) {
  const auto [before, after] = result.change.value();
  const bool is_fix = result.newest == Fate::passes;
  fmt::println("First {} {}: {}", is_fix ? "fixed" : "bad", noun, versions[after].title);
  fmt::println("Last {} {}: {}", is_fix ? "bad" : "good", noun, versions[before].title);
  if (after - before > 1) {
    fmt::println("The change may also be in the {} between them, on which the case was skipped or not tried.",
                 counted(after - before - 1, noun));
  }
}

}  // namespace

ExitStatus bisect(const TargetOptions& target, const BisectOptions& options) {
  const CaseFile file(options.file);
  const History history(target.name, target.python);
  const std::vector<Version> versions = history.versions(options.from, options.to);
  const std::string_view noun = history.has_commits() ? "commit" : "release";
  fmt::println(stderr, "Bisecting {}.", counted(versions.size(), noun));

  const auto test = [&](std::size_t index) {
    const auto [fate, words] = try_on(target.with_name(history.target_for(versions[index])), file);
    fmt::println(stderr, "  {}  {}", versions[index].name, words);
    return fate;
  };
  const Bisection result =
      dimfuzz::bisect(versions.size(), suspects_in(notes_of(options.file), versions), test);
  if (result.change) {
    print_change(result, versions, noun);
    return clean;
  }
  const std::string tried = counted(result.tried, noun);
  if (result.newest == Fate::cannot_run) throw TargetError(fmt::format("none of {} can run the case", tried));
  fmt::println("No change: of {} tried, the case {} on all that can run it. --from and --to set the range.",
               tried, result.newest == Fate::fails ? "fails" : "passes");
  return unchecked;
}

}  // namespace dimfuzz::cli
