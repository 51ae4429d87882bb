// How the target waits for its device. This header is free of LibTorch.
#pragma once

#include <functional>
#include <memory>

#include "targets/target.hpp"

namespace dimfuzz::impl {

/// Waits for the kernels that were started. Once one has failed, every call throws.
using Synchronize = std::function<void()>;

/// Like `make_impl_target`, with a stand-in for the device.
std::unique_ptr<Target> make_synchronized_target(Synchronize synchronize);

}  // namespace dimfuzz::impl
