// Whether a failure on another back end is the library's on eager PyTorch too.
#pragma once

#include <optional>
#include <string>

#include "check/verdict.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

/// The library on eager PyTorch, in a setup in which it shows a failure.
struct EagerTwin {
  Target& target;
  std::string setup;
};

/// Nothing if the target has no other back end, or if the failure is the back end's own.
std::optional<EagerTwin> eager_twin(Target& target, const Case& program, const Failure& failure);

}  // namespace dimfuzz
