// Which lines of a library its ops run when all goes well. A line that many of them run is no suspect.
#pragma once

#include "locate/spectrum.hpp"

namespace dimfuzz {

/// For each line, the ops and statements with a passing call that ran it.
using Background = std::map<SourceLine, std::set<std::string>>;

/// Runs a fixed sample of cases in the target's present setup.
Background sample_background(Target& target);

}  // namespace dimfuzz
