#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_sequence(Entries& entries) {
  PART(same_or_valid, dt::WindowPadding,
       arg.choice<dt::WindowPadding>(
           "padding", {{"same", dt::WindowPadding::same}, {"valid", dt::WindowPadding::valid}}));
  BIND("window",
       dt::window(arg.tensor("source"), {.spatial_dim = arg.dim("spatial_dim"),
                                         .window_dim = arg.dim("window_dim"),
                                         .window_right = arg.maybe<dt::DimOrInt>("window_right"),
                                         .window_left = arg.maybe<dt::DimOrInt>("window_left"),
                                         .padding = same_or_valid(arg),
                                         .pad_value = arg.maybe<dt::Operand>("pad_value"),
                                         .stride = arg.only<Int>("stride").value_or(1),
                                         .use_mask = arg.maybe<bool>("use_mask").value_or(true),
                                         .stride_tensor = arg.only<dt::Tensor>("stride"),
                                         .out_spatial_dim = arg.maybe<dt::Dim>("out_spatial_dim")}));
  BIND("cum_concat_step",
       dt::cum_concat_step(arg.tensor("source"), {.prev_accum = arg.tensor("prev_accum"),
                                                  .axis = arg.dim("axis"),
                                                  .out_spatial_dim = arg.maybe<dt::Dim>("out_spatial_dim")}));
  BIND("repeat", dt::repeat(arg.tensor("values"), {.in_spatial_dim = arg.dim("in_spatial_dim"),
                                                   .repeats = arg.tensor("repeats"),
                                                   .out_spatial_dim = arg.maybe<dt::Dim>("out_spatial_dim"),
                                                   .max_len_factor = arg.maybe<double>("max_len_factor")}));
  BIND("limit_repeats",
       dt::limit_repeats(arg.tensor("repeats"), {.in_spatial_dim = arg.dim("in_spatial_dim"),
                                                 .max_len_factor = arg.get<double>("max_len_factor")}));
  BIND("expand_make_non_empty",
       dt::expand_make_non_empty(arg.tensor("source"), arg.dim("axis"), arg.maybe<dt::Dim>("out_dim")));
  BIND("shift_left", dt::shift_left(arg.tensor("source"), {.axis = arg.dim("axis"),
                                                           .pad_value = arg.operand("pad_value"),
                                                           .amount = arg.get<Int>("amount")}));
  BIND("shift_right", dt::shift_right(arg.tensor("source"), {.axis = arg.dim("axis"),
                                                             .pad_value = arg.operand("pad_value"),
                                                             .amount = arg.get<Int>("amount")}));
  BIND("reverse_sequence",
       dt::reverse_sequence(arg.tensor("tensor"), {.axis = arg.dim("axis"),
                                                   .handle_dynamic_dims = arg.flag("handle_dynamic_dims")}));
}

}  // namespace dimfuzz::impl
