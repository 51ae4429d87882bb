// What an exported test does and asserts, whatever its language.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "export/claims.hpp"

namespace dimfuzz {

struct PlannedResult {
  Kind kind;
  /// Those of a tensor that have names.
  std::vector<std::string> dims;
};

struct PlannedStep {
  Step step;
  /// One for each name of the step, unless it is refused.
  std::vector<PlannedResult> results;
  bool is_refused = false;
  /// It is where the case fails on the target.
  bool fails = false;
  /// The target crashes or hangs in it.
  bool is_fatal = false;
  /// For a `tensor`: its storage, padding included.
  std::optional<Array> stored;
  /// The inputs that the test shows to be unchanged.
  std::vector<std::string> watched;
  std::vector<Claim> claims;
};

struct TestPlan {
  /// As `identifier_for` gives it.
  std::string name;
  /// The target's setup in which the case fails, or "".
  std::string setup;
  std::vector<PlannedStep> statements;
};

/// How a case fared on the target.
struct Fared {
  std::optional<Failure> failure;
  std::string setup;
  /// The steps that the target cannot run. The test leaves them out.
  std::set<std::size_t> skipped;
};

/// Letters, digits and `_`.
std::string identifier_for(const std::string& name);

/// The reference must find the case valid. Names that C++ or Python would misread get a suffix.
TestPlan plan_test(const std::string& name, Case program, const Fared& fared);

}  // namespace dimfuzz
