#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_sequence(Bindings& /*ops*/) {}

}  // namespace dimfuzz::impl
