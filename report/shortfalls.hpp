// Why a run without findings is not green: it did not finish, or it checked too little. Each reason is a
// sentence, and any of them makes the exit status 3.
#pragma once

#include "store/summary.hpp"

namespace dimfuzz {

/// The default of `--min-checked`. Nested tensors, which offer the least, get about half of their steps
/// checked.
inline constexpr double default_min_checked = 0.1;

inline constexpr const char* nothing_compared = "Nothing was compared.";

/// Nothing if `checked` is at least that share of `all`. `noun` is what they count.
std::optional<std::string> too_few_checked(std::int64_t checked, std::int64_t all, std::string_view noun,
                                           double min_share);

/// A reason as it reads after "dimfuzz: ".
std::string as_clause(std::string reason);

/// How one run checked too little: of its steps in any setup of the target, or of the known cases.
std::vector<std::string> gaps_of(const std::map<std::string, Counts>& by_setup,
                                 const std::vector<KnownCase>& known, double min_share);
std::optional<std::string> left_unshrunk(std::size_t count);
/// Those of a folder, whose shards must also all be there, and have run to their end.
std::vector<std::string> shortfalls_of(const Summary& summary, std::size_t unshrunk);

}  // namespace dimfuzz
