#include "run/step_alarm.hpp"

#include <sys/time.h>

namespace dimfuzz {
namespace {

/// Setting the timer takes longer than a small step does, so it is set with this much to spare.
constexpr std::chrono::milliseconds slack(10);

/// Zero stops it.
void set_timer(std::chrono::milliseconds time) {
  const itimerval timer{.it_value{time.count() / 1000, time.count() % 1000 * 1000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

void StepAlarm::renew() {
  const auto now = std::chrono::steady_clock::now();
  if (now - set_at_ < slack) return;
  set_at_ = now;
  set_timer(limit_ + slack);
}

Trace StepAlarm::around(const Case& /*program*/, const std::function<Trace()>& run) {
  set_at_ = {};
  renew();
  Trace trace = run();
  set_timer({});
  return trace;
}

}  // namespace dimfuzz
