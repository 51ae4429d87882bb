// The lines that a failing case runs, and those that cases much like it run.
#pragma once

#include <set>

#include "explain/finding.hpp"

namespace dimfuzz {

using Lines = std::set<SourceLine>;

struct Spectrum {
  /// Those of the case's ops, in the order of their first calls.
  std::vector<RanFunction> functions;
  /// For each neighbour that passes, and each that fails alike.
  std::vector<Lines> passing;
  std::vector<Lines> failing;
};

/// Inspects the case and checks it.
std::pair<Trace, Verdict> run_inspected(Target& target, const Case& program, const Inspection& inspection);

/// Each further try of the kind would then cost a step's limit.
bool has_hung(const Verdict& verdict);

/// Only the functions. There are none if the target does not live to list them.
Spectrum own_spectrum(Target& target, const Finding& finding);
/// Runs the variants of the case that lack one of its traits or arguments, and those with another op.
void add_neighbours(Spectrum& spectrum, Target& target, const Finding& finding);

Lines lines_of(const std::vector<RanFunction>& functions);

}  // namespace dimfuzz
