#include "explain/eager.hpp"

#include <algorithm>

#include "check/check.hpp"

namespace dimfuzz {

std::optional<EagerTwin> eager_twin(Target& target, const Case& program, const Failure& failure) {
  Target* eager = target.on_eager_pytorch();
  if (eager == nullptr) return std::nullopt;
  const auto is_alike = [&](const Failure& other) {
    return other.step == failure.step && other.symptom == failure.symptom &&
           other.error.is_rounding == failure.error.is_rounding;
  };
  // Code that the back ends share may run on PyTorch only in another setup.
  std::vector<std::string> setups{""};
  setups.append_range(eager->capabilities().setups);
  for (const std::string& setup : setups) {
    eager->set_up(setup);
    if (std::ranges::any_of(examine(*eager, program).failures, is_alike)) return EagerTwin{*eager, setup};
  }
  return std::nullopt;
}

}  // namespace dimfuzz
