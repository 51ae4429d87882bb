// The time limit of a target that runs inside a batch process. The generator and the reference run there too,
// and their time must not count.
#pragma once

#include <chrono>

#include "run/forwarding_target.hpp"

namespace dimfuzz {

/// SIGALRM ends the process if a run takes longer than the limit, counted from the last `renew`.
class StepAlarm final : public ForwardingTarget {
 public:
  StepAlarm(Target& inner, std::chrono::milliseconds limit) : ForwardingTarget(inner), limit_(limit) {}

  /// For the target to call before each step.
  void renew();
  /// Whether that is how a process ended.
  static bool has_ended(const Died& died) { return died.message.starts_with("killed by SIGALRM"); }

 private:
  Trace around(const Case& program, const std::function<Trace()>& run) override;

  std::chrono::milliseconds limit_;
  std::chrono::steady_clock::time_point set_at_;
};

}  // namespace dimfuzz
