#include "run/guided_cases.hpp"

#include <algorithm>
#include <utility>

namespace dimfuzz {

Input GuidedCases::next(Input parent, Choices& choices, const Tweak& tweak) {
  if (!choices.happens(odds.fresh_input)) return mutated(std::move(parent), choices, tweak);
  Fresh& fresh = fresh_.emplace(random_input(choices), Steering(&experience_));
  Choices bytes = Choices::rewriting(fresh.input, choices.below(INT64_MAX));
  fresh.drawn =
      draw_case(bytes, source_.ops, source_.storage, source_.is_steered ? &fresh.steering : nullptr);
  return fresh.input;
}

void GuidedCases::test(std::span<const std::uint8_t> input, Target& target, const Batch& batch,
                       BatchResult& result) {
  target.set_up(batch.setup);
  const std::int64_t number = batch.first + result.cases;
  std::optional<Fresh> fresh = std::exchange(fresh_, std::nullopt);
  if (fresh && std::ranges::equal(input, fresh->input)) {
    new_calls_.take(fresh->drawn, batch.setup);
    result.try_case(target, fresh->drawn, number, &fresh->steering);
    for (const CallOutcome& outcome : std::exchange(result.outcomes, {})) experience_.learn(outcome);
    return;
  }
  Choices bytes(input);
  const ValidCase part = new_calls_.take(draw_case(bytes, source_.ops, source_.storage), batch.setup);
  if (!part.program.steps.empty()) result.try_case(target, part, number);
}

}  // namespace dimfuzz
