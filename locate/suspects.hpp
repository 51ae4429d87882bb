// Ranks the lines that a failing case runs, by how few passing cases run them too.
#pragma once

#include "locate/background.hpp"

namespace dimfuzz {

/// Every line that the case ran, likeliest first.
std::vector<Place> rank_lines(const Spectrum& spectrum, const Background& background);

/// False for plumbing that dozens of ops run, which would only send a reader astray.
bool is_worth_reading(const Place& place, const Background& background);

/// The lines that findings are grouped by. Those that tie for the top are the suspects.
Cause cause_of(const Spectrum& spectrum, const Background& background);

/// Why the line ranks first, for people.
std::string evidence_for(const Place& place, const Spectrum& spectrum);

}  // namespace dimfuzz
