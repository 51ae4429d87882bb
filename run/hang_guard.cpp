#include "run/hang_guard.hpp"

#include <algorithm>
#include <ranges>

namespace dimfuzz {

Trace HangGuard::around(const Case& program, const std::function<Trace()>& run) {
  const auto has_hung = [&](const Step& step) { return hung_ops_.contains(step.op); };
  if (std::ranges::any_of(program.steps, has_hung) && is_late_()) throw OutOfTime();
  Trace trace = run();
  for (const auto& [step, outcome] : std::views::zip(program.steps, trace.steps)) {
    const auto* died = std::get_if<Died>(&outcome);
    if (died == nullptr) continue;
    if (!died->timed_out && is_interrupted_()) throw OutOfTime();
    if (died->timed_out) hung_ops_.insert(step.op);
  }
  return trace;
}

}  // namespace dimfuzz
