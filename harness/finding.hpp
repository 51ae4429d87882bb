// From a failure to a finding: confirmed, shrunk, explained, and with the right values written in.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/needs.hpp"

namespace dimfuzz {

struct Finding {
  /// Ends in `expect` lines, so it is a regression test as it stands.
  Case program;
  Failure failure;
  std::vector<Need> needs;
  /// It did not come back in a fresh process with only its own step observed.
  bool is_flaky = false;
  /// The first op of the family that fails alike in this case.
  std::optional<std::string> op_alike;
  /// How long a campaign took to confirm, shrink and explain it.
  double shrink_seconds = 0;
  /// For one that was read from a folder, which holds less than the signature was made from.
  std::optional<std::string> stored_signature;
  /// In a run with a base.
  std::optional<BaseStatus> status;
  /// The version that the run's known cases were recorded on does not fail like this.
  bool differs_from_recorded = false;
  /// The lines of the library that may be at fault, likeliest first. Files are named as they are imported.
  std::vector<Place> where;

  [[nodiscard]] std::string signature() const;
  /// It is about something that a library may not promise.
  [[nodiscard]] bool is_minor() const;
  /// Lower for silent faults, and highest for what a library may not promise.
  [[nodiscard]] std::tuple<bool, bool, FailureKind> rank() const;
};

/// What is known of a generated case.
struct Origin {
  /// The cases that the target ran before it. Asked for only if the failure needs them.
  std::function<std::vector<Case>()> earlier;
};

/// A user's case, which has no origin, keeps its names. With a base, the shrunk case keeps the status.
Finding investigate(Target& target, const Case& program, const Failure& failure,
                    const std::optional<Origin>& origin = std::nullopt, BaseComparison* base = nullptr);

/// The same for a failure that was seen in this setup of the target. Leaves the target in any setup.
Finding investigate_in(const std::string& setup, Target& target, const Case& program, const Failure& failure,
                       const std::optional<Origin>& origin = std::nullopt, BaseComparison* base = nullptr);

/// The failing step and those that it depends on, if they fail alike by themselves.
std::optional<Specimen> isolate(Target& target, const Case& program, const Failure& failure);

/// A finding of those steps alone, for a failure that is not worth the time to shrink. It has no needs.
Finding outline(const Case& program, Failure failure);

/// For people. Quotes the failing statement with its line, so the case must have come from the parser.
std::string describe(const Finding& finding, const Capabilities& target);

}  // namespace dimfuzz
