#include "run/step_alarm.hpp"

#include <sys/time.h>

namespace dimfuzz {

void StepAlarm::wind_up(std::chrono::milliseconds limit) {
  const itimerval timer{.it_value{limit.count() / 1000, limit.count() % 1000 * 1000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

Trace StepAlarm::around(const Case& /*program*/, const std::function<Trace()>& run) {
  wind_up(limit_);
  Trace trace = run();
  wind_up({});  // which stops it
  return trace;
}

}  // namespace dimfuzz
