// Explains a shrunk case: takes out each trait and optional argument that it still has, and sees whether the
// failure goes.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "edit/edit.hpp"
#include "shrink/shrink.hpp"

namespace dimfuzz {

struct Need {
  std::string name;
  /// What happened without it, such as "passes when time is static".
  std::string evidence;
};

/// The one need that tells exceptions apart: an argument is a negative int.
inline constexpr std::string_view negative_need = "negative";

/// Sorted by name.
std::vector<Need> find_needs(Trials& trials, const FailingCase& failing_case);
/// The same experiment for one need.
bool has_need(Trials& trials, const FailingCase& failing_case, std::string_view need);

/// The cases that the search for needs tries. They need not be valid.
std::vector<Case> variants_without_needs(const FailingCase& failing_case);

/// The traits and optional arguments that a failing case has, without any run.
std::set<std::string> possible_needs(const Case& program, const Failure& failure);

}  // namespace dimfuzz
