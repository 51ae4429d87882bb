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
  /// Its error is too near to what rounding allows for the claims to be sure of showing it.
  bool may_pass = false;
  /// For a `tensor`: its storage, padding included.
  std::optional<Array> stored;
  /// The inputs that the test shows to be unchanged.
  std::vector<std::string> watched;
  std::vector<Claim> claims;
};

struct TestPlan {
  /// As `test_name` gives it.
  std::string name;
  /// Paragraphs for people, which may hold any text. The first is the title.
  std::vector<std::string> description;
  /// The target's setup in which the case fails, or "".
  std::string setup;
  /// The case crashes or hangs some version of the target.
  bool can_end_process = false;
  std::vector<PlannedStep> statements;
};

/// How a case fared on the target.
struct Fared {
  std::optional<Failure> failure;
  std::string setup;
  /// The steps that the target cannot run. The test leaves them out.
  std::set<std::size_t> skipped;
  /// Its file says that it crashed or hung where it was found, as it may again.
  bool was_fatal = false;
  /// Its file says that it lost precision there, which an ordinary tolerance would let pass.
  bool was_imprecise = false;
  std::optional<AutocastRun> autocast;
};

/// The reference must find the case valid. Names that C++ or Python would misread get a suffix.
TestPlan plan_test(std::string name, std::vector<std::string> description, Case program, const Fared& fared);

}  // namespace dimfuzz
