// Stands in for the target in a build without LibTorch.
#include "targets/impl/impl_target.hpp"

namespace dimfuzz {

bool has_impl() { return false; }

std::unique_ptr<Target> make_impl_target(std::function<void(std::size_t step)> /*before_step*/) {
  throw TargetError("this build has no `impl`");
}

void run_impl_on_cuda() { make_impl_target(); }

}  // namespace dimfuzz
