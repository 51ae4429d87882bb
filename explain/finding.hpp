// From a failure to a finding: confirmed, shrunk, explained, and with the right values written in.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "explain/needs.hpp"

namespace dimfuzz {

/// What is known of the code at fault. Findings are grouped by it; see groups.hpp.
struct Cause {
  /// The change that brought the failure, as "FILE:LINE", or those that may have, or "".
  std::string change;
  /// Hashes of the lines that the case runs and few ops do, and of the most suspect of those.
  std::set<std::uint32_t> lines;
  std::set<std::uint32_t> suspects;
};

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
  /// What speaks for the first of them, such as "it passes when this change is undone".
  std::string where_evidence;
  Cause cause;
  /// Time ran out before it was as small as it can be, so its signature may differ from a smaller case's.
  bool is_cut_short = false;
  /// It was seen on another back end, and the library fails alike on eager PyTorch.
  bool is_shared_with_eager = false;

  [[nodiscard]] std::string signature() const;
  [[nodiscard]] std::optional<Place> likeliest_place() const {
    return where.empty() ? std::nullopt : std::optional(where.front());
  }
  /// In a model, how late the layer at fault runs. Else 0.
  [[nodiscard]] std::int64_t calls_before() const {
    return failure.breach ? failure.breach->calls_before : 0;
  }
  /// It only loses precision, or needs an input for which a library may promise nothing.
  [[nodiscard]] bool is_minor() const;
  /// Lower for silent faults, and highest for what a library may not promise.
  [[nodiscard]] std::tuple<bool, bool, FailureKind> rank() const;
};

inline std::string_view severity_of(const Finding& finding) { return finding.is_minor() ? "minor" : "major"; }

/// Words to follow the finding's name.
inline std::string sharing_of(const Finding& finding) {
  return finding.is_shared_with_eager ? " (also on eager PyTorch)" : "";
}

/// What a target ran before a generated case.
struct CaseHistory {
  /// Asked for only if the failure does not show without them.
  std::function<std::vector<Case>()> earlier;
};

using Origin [[deprecated("use CaseHistory")]] = CaseHistory;

/// A user's case, which has no history, keeps its names. With a base, the shrunk case keeps the status.
/// `limit` is for the shrinking, and again for the search for needs.
Finding investigate(Target& target, const Case& program, const Failure& failure,
                    const std::optional<CaseHistory>& history = std::nullopt, BaseComparison* base = nullptr,
                    TimeLimit limit = std::nullopt);

/// The same for a failure that was seen in this setup of the target. Leaves the target in any setup.
Finding investigate_in(const std::string& setup, Target& target, const Case& program, const Failure& failure,
                       const std::optional<CaseHistory>& history = std::nullopt,
                       BaseComparison* base = nullptr, TimeLimit limit = std::nullopt);

/// The setup of the target that the finding needs, or "".
std::string setup_of(const Finding& finding, const Capabilities& target);

/// The needs of a user's case as it stands, in terms of its own names and dims.
std::vector<Need> needs_as_written(Target& target, const Case& program, const Failure& failure,
                                   TimeLimit limit);

/// The failing step and those that it depends on, if they fail alike by themselves.
std::optional<FailingCase> isolate(Target& target, const Case& program, const Failure& failure);

/// A finding of those steps alone, for a failure that is not worth the time to shrink. It has no needs.
Finding outline(const Case& program, Failure failure);

/// For people. Quotes the failing statement with its line, so the case must have come from the parser.
std::string describe(const Finding& finding, const Capabilities& target);
/// Its two parts: what goes wrong, which takes no shrinking to say, and what the experiments have shown.
/// Only the needs tell which law a model breaks.
std::string describe_failure(const Case& program, const Failure& failure, const std::string& target,
                             const std::vector<Need>& needs = {});
std::string describe_explanation(const Finding& finding);
/// "returnn/frontend/array_.py:812 in masked_scatter", or "conv (Conv1d), called at encoder.py:88".
std::string describe(const Place& place);

}  // namespace dimfuzz
