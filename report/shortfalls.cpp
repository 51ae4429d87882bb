#include "report/shortfalls.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "report/text.hpp"

namespace dimfuzz {

std::optional<std::string> too_few_checked(std::int64_t checked, std::int64_t all, std::string_view noun,
                                           double min_share) {
  if (all == 0 || static_cast<double>(checked) / static_cast<double>(all) >= min_share) return std::nullopt;
  return fmt::format("Only {} of {} could be checked, which is below --min-checked {:g}.", grouped(checked),
                     counted(all, noun), min_share);
}

std::string as_clause(std::string reason) {
  reason.front() = std::tolower(reason.front(), std::locale::classic());
  if (reason.ends_with('.')) reason.pop_back();
  return reason;
}

std::vector<std::string> shortfalls_of(const Tally& tally, const std::vector<Witness>& known,
                                       double min_share, std::size_t unshrunk) {
  std::vector<std::string> reasons;
  if (tally.steps_checked == 0) {
    reasons.emplace_back("Nothing was compared.");
  } else if (const auto few = too_few_checked(tally.steps_checked, tally.steps, "step", min_share)) {
    reasons.push_back(*few);
  }
  const auto untested = std::ranges::count(known, Witness::Status::skipped, &Witness::status);
  if (const auto few =
          too_few_checked(std::ssize(known) - untested, std::ssize(known), "known case", min_share))
    reasons.push_back(*few);
  if (unshrunk > 0) {
    reasons.push_back(fmt::format(
        "A run was cut short, and left {} in unshrunk/. Fuzzing into this folder goes on with those.",
        counted(unshrunk, "failure")));
  }
  return reasons;
}

std::vector<std::string> shortfalls_of(const Summary& summary, std::size_t unshrunk) {
  std::vector<std::string> reasons;
  if (const std::vector<std::string> missing = summary.missing_shards(); !missing.empty())
    reasons.push_back(fmt::format("Missing shards: {}.", fmt::join(missing, ", ")));
  for (const std::string& folder : summary.empty_folders)
    reasons.push_back(fmt::format("The run in {} ended before it saved anything.", folder));
  double min_share = 1;
  for (const Stream& stream : summary.streams) {
    min_share = std::min(min_share, stream.min_checked);
    const std::string name =
        stream.shards == 1 ? fmt::format("The run of seed {}", stream.seed)
                           : fmt::format("Shard {}/{} of seed {}", stream.shard, stream.shards, stream.seed);
    if (stream.ending == Stream::Ending::interrupted) {
      reasons.push_back(name + " was interrupted.");
    } else if (stream.ending == Stream::Ending::none) {
      reasons.push_back(name + " did not finish: it was killed, broke down, or still runs.");
    } else if (summary.streams.size() > 1) {
      // The sums would hide a shard whose machine could check little.
      for (const std::string& reason : shortfalls_of(stream.tally, {}, stream.min_checked, 0))
        reasons.push_back(fmt::format("{}: {}", name, reason));
    }
  }
  reasons.append_range(shortfalls_of(summary.total().tally, summary.known, min_share, unshrunk));
  return reasons;
}

}  // namespace dimfuzz
