#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_shape(Entries& entries) {
  PART(pad_mode, dt::PadMode,
       arg.choice<dt::PadMode>("mode", {{"constant", dt::PadMode::constant},
                                        {"reflect", dt::PadMode::reflect},
                                        {"replicate", dt::PadMode::replicate},
                                        {"circular", dt::PadMode::circular}}));
  BIND("pad", dt::pad(arg.tensor("source"),
                      {.axes = arg.dims("axes"),
                       .padding = arg.get<std::vector<dt::Padding>>("padding"),
                       .out_dims = arg.maybe<dt::Dims>("out_dims"),
                       .mode = pad_mode(arg),
                       .value = arg.maybe<dt::Operand>("value"),
                       .handle_dynamic_dims = arg.maybe<bool>("handle_dynamic_dims").value_or(true)}));
  BIND("concat", dt::concat(arg.get<std::vector<dt::TensorAndDim>>("sources"),
                            {.allow_broadcast = arg.flag("allow_broadcast"),
                             .out_dim = arg.maybe<dt::Dim>("out_dim"),
                             .handle_dynamic_dims = arg.maybe<bool>("handle_dynamic_dims").value_or(true)}));
  BIND("concat_features", dt::concat_features(arg.get<std::vector<dt::Tensor>>("sources"),
                                              {.allow_broadcast = arg.flag("allow_broadcast")}));
  BIND("merge_dims", dt::merge_dims(arg.tensor("source"),
                                    {.dims = arg.dims("dims"), .out_dim = arg.maybe<dt::Dim>("out_dim")}));
  BIND("split_dims",
       dt::split_dims(arg.tensor("source"), {.axis = arg.dim("axis"),
                                             .dims = arg.dims("dims"),
                                             .pad_to_multiples = arg.maybe<bool>("pad_to_multiples"),
                                             .pad_value = arg.maybe<dt::Operand>("pad_value")}));
  BIND("reshape", dt::reshape(arg.tensor("source"), arg.dims("in_dims"), arg.dims("out_dims")));
  BIND_RETURNING(
      Returns::list, "split",
      dt::split(arg.tensor("source"), {.axis = arg.dim("axis"), .out_dims = arg.dims("out_dims")}));
  BIND("stack", dt::stack(arg.get<std::vector<dt::Tensor>>("sources"), arg.maybe<dt::Dim>("out_dim")));
  BIND_RETURNING(Returns::list, "unstack", dt::unstack(arg.tensor("source"), arg.dim("axis")));
  BIND("expand_dim", dt::expand_dim(arg.tensor("source"), arg.dim("dim")));
  BIND("expand_dims", dt::expand_dims(arg.tensor("source"), arg.dims("dims")));
  BIND("squeeze", dt::squeeze(arg.tensor("source"), arg.dim("axis")));
  BIND("replace_dim", dt::replace_dim(arg.tensor("source"), {.in_dim = arg.dim("in_dim"),
                                                             .out_dim = arg.maybe<dt::Dim>("out_dim")}));
  BIND("replace_dim_v2",
       dt::replace_dim_v2(arg.tensor("source"), {.in_dim = arg.dim("in_dim"),
                                                 .out_dim = arg.dim("out_dim"),
                                                 .allow_expand = arg.flag("allow_expand"),
                                                 .allow_shrink = arg.flag("allow_shrink")}));
  BIND("copy", dt::copy(arg.tensor("tensor")));
  BIND("copy_transpose", dt::transpose(arg.tensor("source"), arg.dims("perm")));
  BIND("copy_move_axis",
       dt::move_axis(arg.tensor("source"), arg.get<Int>("old_axis"), arg.get<Int>("new_axis")));
  BIND("copy_swap_axes", dt::swap_axes(arg.tensor("source"), arg.get<Int>("axis1"), arg.get<Int>("axis2")));
  BIND("copy_with_feature_last", dt::feature_last(arg.tensor("source")));
  BIND("copy_compatible_to_dims", dt::broadcast_to(arg.tensor("source"), arg.dims("dims")));
  BIND("copy_compatible_to", dt::broadcast_to(arg.tensor("source"), arg.tensor("data").dims()));
  BIND("copy_add_dim_by_tag", dt::expand_dim(arg.tensor("source"), arg.dim("dim_tag")));
  BIND("copy_squeeze_axes", dt::squeeze_all(arg.tensor("source"), arg.dims("axes")));
  BIND("declare_same_as",
       dt::replace_dim(arg.tensor("source"), {.in_dim = arg.dim("axis"), .out_dim = arg.dim("axis")}).tensor);
  BIND("deepcopy", dt::stop_gradient(dt::copy(arg.tensor("source"))));
  BIND("pickle", dt::with_new_dims(arg.tensor("source"), arg.dims("dims")));
  BIND("make_complex", dt::stack({arg.tensor("real"), arg.tensor("imag")}, arg.maybe<dt::Dim>("out_dim")));
  BIND("real_as_complex",
       dt::replace_dim(arg.tensor("x"), {.in_dim = arg.dim("pair_dim"), .out_dim = arg.dim("pair_dim")})
           .tensor);
}

}  // namespace dimfuzz::impl
