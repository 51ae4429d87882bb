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

std::vector<std::string> gaps_of(const std::map<std::string, Counts>& by_setup,
                                 const std::vector<KnownCase>& known, double min_share) {
  std::vector<std::string> gaps;
  const auto require_share = [&](std::int64_t checked, std::int64_t all, const std::string& noun) {
    if (const auto few = too_few_checked(checked, all, noun, min_share)) gaps.push_back(*few);
  };
  if (std::ranges::none_of(by_setup | std::views::values, &Counts::steps_checked)) {
    gaps.emplace_back(nothing_compared);
  } else {
    for (const auto& [setup, counts] : by_setup) {
      if (setup.empty()) require_share(counts.steps_checked, counts.steps, "step");
      // A run may end a case or two after it has begun on another setup.
      if (!setup.empty() && counts.steps >= 100)
        require_share(counts.steps_checked, counts.steps, setup + " step");
    }
  }
  const auto untested = std::ranges::count(known, KnownCase::Status::skipped, &KnownCase::status);
  require_share(std::ssize(known) - untested, std::ssize(known), "known case");
  return gaps;
}

std::optional<std::string> left_unshrunk(std::size_t count) {
  if (count == 0) return std::nullopt;
  return fmt::format(
      "A run was cut short, and left {} in unshrunk/. Fuzzing into this folder goes on with those.",
      counted(count, "failure"));
}

std::vector<std::string> shortfalls_of(const Summary& summary, std::size_t unshrunk) {
  std::vector<std::string> reasons;
  if (const std::vector<std::string> missing = summary.missing_shards(); !missing.empty())
    reasons.push_back(fmt::format("Missing shards: {}.", fmt::join(missing, ", ")));
  for (const std::string& folder : summary.empty_folders)
    reasons.push_back(fmt::format("The run in {} ended before it saved anything.", folder));
  for (const Stream& stream : summary.streams) {
    const std::string name =
        stream.shards == 1 ? fmt::format("The run of seed {}", stream.seed)
                           : fmt::format("Shard {}/{} of seed {}", stream.shard, stream.shards, stream.seed);
    if (stream.ending == Stream::Ending::interrupted) {
      reasons.push_back(name + " was interrupted.");
    } else if (stream.ending == Stream::Ending::none) {
      reasons.push_back(name + " did not finish: it was killed, broke down, or still runs.");
    } else {
      for (const std::string& gap : stream.gaps)
        reasons.push_back(fmt::format("{}: {}.", name, as_clause(gap)));
    }
  }
  // An older folder has no gaps on record.
  if (reasons.empty() && summary.total().tally.steps_checked == 0) reasons.emplace_back(nothing_compared);
  if (const auto left = left_unshrunk(unshrunk)) reasons.push_back(*left);
  return reasons;
}

}  // namespace dimfuzz
