#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_packing(Entries& entries) {
  BIND("masked_select", dt::masked_select(arg.tensor("tensor"), {.mask = arg.tensor("mask"),
                                                                 .dims = arg.dims("dims"),
                                                                 .out_dim = arg.maybe<dt::Dim>("out_dim")}));
  BIND("masked_scatter",
       dt::masked_scatter(arg.tensor("source"), {.mask = arg.tensor("mask"),
                                                 .dims = arg.dims("dims"),
                                                 .in_dim = arg.dim("in_dim"),
                                                 .backup = arg.maybe<dt::Tensor>("backup")}));
  BIND("pack_padded", dt::pack_padded(arg.tensor("source"), {.dims = arg.dims("dims"),
                                                             .enforce_sorted = arg.flag("enforce_sorted"),
                                                             .out_dim = arg.maybe<dt::Dim>("out_dim")}));
  BIND("pad_packed",
       dt::pad_packed(arg.tensor("source"), {.in_dim = arg.dim("in_dim"), .dims = arg.dims("dims")}));
}

}  // namespace dimfuzz::impl
