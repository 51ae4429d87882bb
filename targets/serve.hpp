// The worker's side of the protocol, for a target that is written in C++.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "targets/target.hpp"

namespace dimfuzz {

/// For a process that runs a target: caps its memory unless $DIMFUZZ_DEVICE is `cuda`, and turns core files
/// off.
void limit_resources();

/// Answers requests on stdin and stdout until stdin ends, under those limits. The target must call
/// `before_step` with the index of each step that it is about to run: that is how a crash finds its step.
void serve(const std::function<std::unique_ptr<Target>(std::function<void(std::size_t step)> before_step)>&
               make_target);

}  // namespace dimfuzz
