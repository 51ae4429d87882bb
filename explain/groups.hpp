// Folds findings that have one cause into a group. docs/manual/findings.md gives the rules.
#pragma once

#include <vector>

#include "store/summary.hpp"

namespace dimfuzz {

/// The simplest case comes first, and its id names the group. The pointers are into the list that was
/// grouped.
using Group = std::vector<const StoredFinding*>;

/// Worst first. The groups do not depend on the order of the findings.
std::vector<Group> groups_of(const std::vector<StoredFinding>& findings);

/// Those of a run that are led by a finding of this status which no known case explains.
std::vector<Group> groups_with(BaseStatus status, const Summary& summary);
std::vector<Group> groups_with(BaseStatus status, const Summary&& summary) = delete;

}  // namespace dimfuzz
