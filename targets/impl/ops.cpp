#include "targets/impl/ops.hpp"

#include "targets/impl/literal.hpp"

namespace dimfuzz::impl {

const Bindings& bindings() {
  static const Bindings table = [] {
    Bindings ops{{"dim", make_dim}, {"tensor", make_tensor}};
#define DIMFUZZ_ADD(name) bind_##name(ops);
    DIMFUZZ_FAMILIES(DIMFUZZ_ADD)
#undef DIMFUZZ_ADD
    return ops;
  }();
  return table;
}

}  // namespace dimfuzz::impl
