// Faults that are planted around `impl`, to measure what dimfuzz notices. This header is free of LibTorch.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "check/verdict.hpp"
#include "targets/target.hpp"

namespace dimfuzz::planted {

class Site;

struct Fault {
  /// The op and the kind of the finding that it should give.
  std::string_view op;
  FailureKind kind;
  std::string_view description;
  /// Spoils a valid call of the op, or the calls of a module if `is_in_calls`.
  std::function<void(Site&)> spoil;
  bool is_in_calls = false;
};

std::span<const Fault> all_faults();

/// `impl` with this one fault.
std::unique_ptr<Target> target_with(const Fault& fault);

}  // namespace dimfuzz::planted
