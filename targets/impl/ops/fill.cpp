#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_fill(Bindings& /*ops*/) {}

}  // namespace dimfuzz::impl
