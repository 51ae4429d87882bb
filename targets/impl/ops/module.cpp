#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_module(Bindings& /*ops*/) {}

}  // namespace dimfuzz::impl
