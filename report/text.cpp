#include "report/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <regex>

namespace dimfuzz {
namespace {

std::string shell_word(const std::string& word) {
  static const std::regex plain(R"([\w@%+=:,./-]+)");
  static const std::regex quote("'");
  return std::regex_match(word, plain) ? word : "'" + std::regex_replace(word, quote, R"('\'')") + "'";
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
  return fmt::format("Version {}, PyTorch {}, {}; dimfuzz {}, seed {}. Compared {} of {} in {}, in {:.0f} s.",
                     subject.version, subject.torch_version, subject.device, dimfuzz_version(),
                     fmt::join(seeds, ", "), grouped(total.tally.steps_checked),
                     counted(total.tally.steps, "step"), counted(total.cases, "case"), total.seconds);
}

std::vector<std::string> warnings_of(const Summary& summary, std::size_t unshrunk) {
  std::vector<std::string> warnings;
  if (const std::vector<std::string> missing = summary.missing_shards(); !missing.empty())
    warnings.push_back(fmt::format("Missing shards: {}.", fmt::join(missing, ", ")));
  if (unshrunk > 0) {
    warnings.push_back(fmt::format(
        "A run was cut short, and left {} in unshrunk/. Fuzzing into this folder goes on with those.",
        counted(unshrunk, "failure")));
  }
  if (summary.total().tally.steps_checked == 0) warnings.emplace_back("Nothing was compared.");
  return warnings;
}

}  // namespace dimfuzz
