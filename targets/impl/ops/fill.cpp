#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_fill(Entries& entries) {
  PART(fill_options, dt::FillOptions,
       {.dtype = arg.maybe<dt::DType>("dtype"),
        .sparse_dim = arg.maybe<dt::Dim>("sparse_dim"),
        .feature_dim = arg.maybe<dt::Dim>("feature_dim"),
        .like = arg.maybe<dt::Tensor>("like")});
  BIND("full", dt::full(arg.dims("dims"), arg.operand("fill_value"), fill_options(arg)));
  BIND("fill", dt::full(arg.dims("dims"), arg.operand("fill_value"), fill_options(arg)));
  BIND("constant", dt::full(arg.dims("dims"), arg.operand("fill_value"), fill_options(arg)));
  BIND("zeros", dt::zeros(arg.dims("dims"), fill_options(arg)));
  BIND("ones", dt::ones(arg.dims("dims"), fill_options(arg)));
  BIND("zeros_like", dt::zeros_like(arg.tensor("other")));
  BIND("ones_like", dt::ones_like(arg.tensor("other")));
}

}  // namespace dimfuzz::impl
