#include "explain/eager.hpp"

#include <algorithm>

#include "check/base.hpp"
#include "check/check.hpp"

namespace dimfuzz {

std::optional<EagerTwin> eager_twin(Target& target, const Case& program, const Failure& failure) {
  Target* eager = target.on_eager_pytorch();
  if (eager == nullptr) return std::nullopt;
  const auto is_alike = [&](const Failure& other) {
    return other.symptom == failure.symptom && is_same_failure(other, failure);
  };
  // Code that the back ends share may run on PyTorch only in another setup.
  std::vector<std::string> setups{""};
  setups.append_range(eager->capabilities().setups);
  for (const std::string& setup : setups) {
    eager->set_up(setup);
    const Verdict verdict = examine(*eager, program);
    if (!verdict.autocast && std::ranges::any_of(verdict.failures, is_alike)) return EagerTwin{*eager, setup};
  }
  return std::nullopt;
}

}  // namespace dimfuzz
