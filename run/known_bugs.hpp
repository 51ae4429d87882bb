// Decides whether a known case explains a failure. docs/manual/nightly.md gives the rules.
#pragma once

#include <vector>

#include "explain/finding.hpp"

namespace dimfuzz {

/// A known case that still fails as it was recorded.
struct KnownBug {
  Finding finding;
  /// It fails alike on the version that failures are compared with. It then explains only failures that do
  /// so too. Those cannot be regressions, so it may explain its variants as well.
  bool is_old = false;
};

/// In both functions, `is_old` says that the failure is the same on the version that it is compared with, or
/// that there is none.
class KnownBugs {
 public:
  KnownBugs() = default;
  KnownBugs(std::vector<KnownBug> bugs);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  /// The bug that explains a finding, or null.
  [[nodiscard]] const KnownBug* explain(const Finding& finding, bool is_old) const;
  /// The same before any shrinking, with a few runs on the target. It misses some that `explain` finds.
  [[nodiscard]] const KnownBug* explain_unshrunk(Target& target, const Case& program, const Failure& failure,
                                                 const std::string& setup, bool is_old) const;

 private:
  struct Entry : KnownBug {
    std::string signature;
    /// What the signature lists after the kind.
    std::vector<std::string> causes;

    [[nodiscard]] bool may_explain(const Failure& failure, bool is_failure_old) const;
    /// Whether the failure is in the same place, so that it is a variant if it has the same causes.
    [[nodiscard]] bool may_have_as_variant(const Failure& failure, const std::string& other_signature) const;
  };

  /// Without experiments, each of which would take a step's limit.
  [[nodiscard]] const KnownBug* explain_hang(const Case& program, const Failure& failure,
                                             const std::string& setup, bool is_old) const;

  std::vector<Entry> entries_;
};

}  // namespace dimfuzz
