// Explains a shrunk case: flips each feature that it still has, and sees whether the failure goes.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/shrink.hpp"

namespace dimfuzz {

struct Need {
  std::string name;
  /// What happened without it, such as "passes when time is static".
  std::string evidence;
};

/// The one need that tells exceptions apart: an argument is a negative int.
inline constexpr std::string_view negative_need = "negative";
bool has_negative_form(const Step& step);

/// Sorted by name.
std::vector<Need> find_needs(Trials& trials, const Specimen& specimen);

/// The needs that the text of a failing case suggests, without any run.
std::set<std::string> possible_needs(const Case& program, const Failure& failure);

}  // namespace dimfuzz
