#include "targets/impl/ops.hpp"

#include "targets/impl/literal.hpp"

namespace dimfuzz::impl {

const Bindings& bindings() {
  static const Bindings table = [] {
    Bindings ops{{"dim", make_dim}, {"tensor", make_tensor}};
    for (const auto bind :
         {bind_dims,       bind_elementwise, bind_activation, bind_fill,     bind_reduce,
          bind_statistics, bind_order,       bind_shape,      bind_sequence, bind_index,
          bind_mask,       bind_packing,     bind_encoding,   bind_conv,     bind_signal,
          bind_loss,       bind_state,       bind_attention,  bind_module,   bind_gradient}) {
      bind(ops);
    }
    return ops;
  }();
  return table;
}

}  // namespace dimfuzz::impl
