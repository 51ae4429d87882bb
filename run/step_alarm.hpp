// The time limit of a target that runs inside a batch process. The generator and the reference run there too,
// and their time must not count.
#pragma once

#include <chrono>

#include "run/forwarding_target.hpp"

namespace dimfuzz {

/// SIGALRM ends the process if a run takes longer than the limit, counted from the last `wind_up`.
class StepAlarm final : public ForwardingTarget {
 public:
  StepAlarm(Target& inner, std::chrono::milliseconds limit) : ForwardingTarget(inner), limit_(limit) {}

  /// For the target to call before each step.
  static void wind_up(std::chrono::milliseconds limit);
  /// Whether that is how a process ended.
  static bool has_ended(const Died& died) { return died.message.starts_with("killed by SIGALRM"); }

 private:
  Trace around(const Case& program, const std::function<Trace()>& run) override;

  std::chrono::milliseconds limit_;
};

}  // namespace dimfuzz
