#include "locate/suspects.hpp"

#include <algorithm>
#include <ranges>

namespace dimfuzz {
namespace {

/// A line that more ops than this run says nothing about which code two findings share.
constexpr std::size_t most_ops_of_a_rare_line = 3;
constexpr std::size_t most_ops_of_a_readable_line = 20;
/// Below this, the best lines of a case are common ones, which other bugs' cases would run too.
constexpr double least_telling_suspicion = 0.45;

double count_with(const SourceLine& line, const std::vector<Lines>& runs) {
  return std::ranges::count_if(runs, [&](const Lines& lines) { return lines.contains(line); });
}

std::size_t ops_that_run(const SourceLine& line, const Background& background) {
  const auto ops = background.find(line);
  return ops == background.end() ? 0 : ops->second.size();
}

/// 1 for a line that all failing cases run, and no passing one.
double suspicion_of(const SourceLine& line, const Spectrum& spectrum, const Background& background) {
  const double in_failing = (1 + count_with(line, spectrum.failing)) / (1 + spectrum.failing.size());
  const double in_passing = count_with(line, spectrum.passing) / (0.5 + spectrum.passing.size());
  // A passing neighbour never clears a line fully: its values may hide the fault.
  return in_failing * (1 - (0.8 * in_passing)) / (1 + ops_that_run(line, background));
}

/// FNV-1a, since it is stored, and so must be the same in every build.
std::uint32_t hash_of(const SourceLine& line) {
  std::uint32_t hash = 2166136261;
  for (const unsigned char byte : fmt::format("{}:{}", line.file, line.line)) hash = (hash ^ byte) * 16777619;
  return hash;
}

}  // namespace

std::vector<Place> rank_lines(const Spectrum& spectrum, const Background& background) {
  std::multimap<double, Place, std::greater<>> ranked;
  for (const RanFunction& function : spectrum.functions) {
    for (const std::int64_t line : function.lines) {
      // An op's own code is near the top of the stack, and helpers that the background has missed are deep.
      const double score = suspicion_of({function.file, line}, spectrum, background) / (2 + function.depth);
      ranked.emplace(score, Place{function.file, line, function.name});
    }
  }
  return {std::from_range, ranked | std::views::values};
}

bool is_worth_reading(const Place& place, const Background& background) {
  return ops_that_run({place.file, place.line}, background) <= most_ops_of_a_readable_line;
}

Cause cause_of(const Spectrum& spectrum, const Background& background) {
  Cause cause;
  double top = least_telling_suspicion;
  for (const SourceLine& line : lines_of(spectrum.functions)) {
    if (ops_that_run(line, background) > most_ops_of_a_rare_line) continue;
    cause.lines.insert(hash_of(line));
    const double suspicion = suspicion_of(line, spectrum, background);
    if (suspicion > top) cause.suspects.clear();
    top = std::max(top, suspicion);
    if (suspicion == top) cause.suspects.insert(hash_of(line));
  }
  return cause;
}

std::string evidence_for(const Place& place, const Spectrum& spectrum) {
  const bool tells_apart =
      !spectrum.passing.empty() && count_with({place.file, place.line}, spectrum.passing) == 0;
  return tells_apart ? "no passing variant runs this line" : "a guess: few other ops run this function";
}

}  // namespace dimfuzz
