#include "store/summary.hpp"

#include <algorithm>
#include <ranges>
#include <regex>

#include "targets/open.hpp"

namespace dimfuzz {
namespace {

std::string name_of_source(const Subject& subject) {
  static const std::regex checkout(R"(returnn@(?!\d+(\.\d+)+$).*)");
  static const std::regex unpacked(R"(returnn@.*/returnn-commits/(\w{10})[^/]*)");
  if (kind_of(subject.target) == "model") return subject.target;
  if (kind_of(subject.target) == "hf")
    return fmt::format("{} on {} {}", subject.target, subject.library, subject.version);
  if (std::smatch parts; std::regex_match(subject.target, parts, unpacked))
    return "returnn at " + parts[1].str();
  if (std::regex_match(subject.target, checkout))
    return fmt::format("{}{}{:.10}{}", subject.target, subject.commit.empty() ? "" : " at ", subject.commit,
                       subject.has_uncommitted_edits ? " with edits" : "");
  return fmt::format(
      "{} {}", subject.library.empty() ? subject.target.substr(0, subject.target.find('@')) : subject.library,
      subject.version);
}

}  // namespace

std::string display_name(const Subject& subject) { return name_of_source(subject) + describe(subject.mode); }

void ChangeCoverage::mark_run(const std::set<SourceLine>& lines) {
  for (const SourceLine& line : lines) run.insert(not_run.extract(line));
}

Stream Summary::total() const {
  Stream sum;
  for (const Stream& stream : streams) {
    sum.seed = stream.seed;
    sum.engine = stream.engine;
    sum.seconds += stream.seconds;
    sum.cases += stream.cases;
    sum.tally += stream.tally;
    for (const auto& [signature, count] : stream.old_failures) sum.old_failures[signature] += count;
  }
  return sum;
}

std::vector<std::string> Summary::missing_shards() const {
  std::map<std::pair<std::uint64_t, std::int64_t>, std::set<std::int64_t>> present;
  for (const Stream& stream : streams) present[{stream.seed, stream.shards}].insert(stream.shard);
  std::vector<std::string> missing;
  for (const auto& [split, shards] : present) {
    const auto [seed, count] = split;
    for (std::int64_t shard = 1; shard <= count; ++shard) {
      if (!shards.contains(shard)) missing.push_back(fmt::format("{}/{} of seed {}", shard, count, seed));
    }
  }
  return missing;
}

std::vector<StoredFinding> Summary::new_findings() const { return findings_with(BaseStatus::regression); }

std::vector<StoredFinding> Summary::findings_with(BaseStatus status) const {
  const auto has_it = [&](const StoredFinding& finding) {
    return !finding.is_known && finding.status.value_or(BaseStatus::regression) == status;
  };
  return findings | std::views::filter(has_it) | std::ranges::to<std::vector>();
}

bool Summary::is_red() const {
  return !new_findings().empty() ||
         std::ranges::contains(known, KnownCase::Status::changed, &KnownCase::status);
}

std::vector<KnownCase> Summary::known_as(KnownCase::Status status) const {
  return known |
         std::views::filter([&](const KnownCase& known_case) { return known_case.status == status; }) |
         std::ranges::to<std::vector>();
}

std::string_view dimfuzz_version() { return DIMFUZZ_VERSION; }

}  // namespace dimfuzz
