#include "dimtag/fill.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

FillOptions fill_options(Args c) {
  return {.dtype = c.maybe<dimtag::DType>("dtype"),
          .sparse_dim = c.maybe<Dim>("sparse_dim"),
          .feature_dim = c.maybe<Dim>("feature_dim")};
}

}  // namespace

void bind_fill(Bindings& ops) {
  for (const auto* name : {"full", "fill", "constant"}) {
    ops[name] = [](Args c) { return full(c.dims("dims"), c.operand("fill_value"), fill_options(c)); };
  }
  ops["zeros"] = [](Args c) { return zeros(c.dims("dims"), fill_options(c)); };
  ops["ones"] = [](Args c) { return ones(c.dims("dims"), fill_options(c)); };
  ops["zeros_like"] = [](Args c) { return zeros_like(c.tensor("other")); };
  ops["ones_like"] = [](Args c) { return ones_like(c.tensor("other")); };
}

}  // namespace dimfuzz::impl
