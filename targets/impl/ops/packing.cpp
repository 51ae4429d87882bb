#include "dimtag/packing.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_packing(Bindings& ops) {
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
  ops["pack_padded"] = [](Args c) {
    return pack_padded(
        c.tensor("source"),
        {.dims = c.dims("dims"), .enforce_sorted = c.flag("enforce_sorted"), .out_dim = c.out_dim()});
  };
  ops["pad_packed"] = [](Args c) {
    return pad_packed(c.tensor("source"), {.in_dim = c.dim("in_dim"), .dims = c.dims("dims")});
  };
}

}  // namespace dimfuzz::impl
