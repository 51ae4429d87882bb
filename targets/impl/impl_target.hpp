// The dimtag library as a Target. This header is free of LibTorch.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "targets/target.hpp"

namespace dimfuzz {

/// False in a build without LibTorch, where the functions below throw TargetError.
bool has_impl();

/// Runs cases on `impl/` inside this process. `before_step` hears of each step before it runs, so that
/// whoever watches the process can blame a crash on the right one.
std::unique_ptr<Target> make_impl_target(std::function<void(std::size_t step)> before_step = {});

/// For all such targets of this process. Throws TargetError without a GPU.
void run_impl_on_cuda();

}  // namespace dimfuzz
