// JUnit XML, which CI services show as a list of tests.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "targets/target.hpp"

namespace dimfuzz {

struct TestCase {
  std::string name;
  /// "failure", "error", "skipped", or "" for a pass.
  std::string outcome;
  std::string message;
  /// The likeliest line at fault.
  std::optional<Place> place;
};

std::string junit(const std::string& suite, const std::vector<TestCase>& cases);

}  // namespace dimfuzz
