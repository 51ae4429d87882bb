// Keeps a run from waiting for one hang after another when its time is up.
#pragma once

#include <set>

#include "run/forwarding_target.hpp"

namespace dimfuzz {

/// Thrown in place of a run. Whatever needed that run stays undone.
struct OutOfTime {};

/// Once `is_late`, refuses each case with an op that has hung. Once `is_interrupted`, takes a crash for the
/// signal's doing, since a worker may have a handler of its own.
class HangGuard final : public ForwardingTarget {
 public:
  HangGuard(Target& inner, std::function<bool()> is_late, std::function<bool()> is_interrupted)
      : ForwardingTarget(inner), is_late_(std::move(is_late)), is_interrupted_(std::move(is_interrupted)) {}

  /// For a hang in another worker.
  void note_hang(const std::string& op) { hung_ops_.insert(op); }

 private:
  Trace around(const Case& program, const std::function<Trace()>& run) override;

  std::function<bool()> is_late_;
  std::function<bool()> is_interrupted_;
  std::set<std::string> hung_ops_;
};

}  // namespace dimfuzz
