#include "dimtag/mask.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_mask(Bindings& ops) {
  ops["range_over_dim"] = [](Args c) {
    return range_over_dim(c.dim("dim"), c.maybe<dimtag::DType>("dtype"));
  };
  ops["sequence_mask"] = [](Args c) { return sequence_mask(c.dims("dims")); };
  ops["masked_select"] = [](Args c) {
    return masked_select(c.tensor("tensor"),
                         {.mask = c.tensor("mask"), .dims = c.dims("dims"), .out_dim = c.out_dim()});
  };
  ops["masked_scatter"] = [](Args c) {
    return masked_scatter(c.tensor("source"), {.mask = c.tensor("mask"),
                                               .dims = c.dims("dims"),
                                               .in_dim = c.dim("in_dim"),
                                               .backup = c.maybe<Tensor>("backup")});
  };
}

}  // namespace dimfuzz::impl
