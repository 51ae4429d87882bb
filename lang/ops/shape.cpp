#include "lang/ops/family.hpp"

namespace dimfuzz::ops {
namespace {

std::vector<Kind> tensor_per_out_dim(const Step& step, const Definitions& /*definitions*/) {
  return std::vector(step["out_dims"].items().size(), Kind::tensor);
}

/// Only the reference knows the size of the axis, so it checks the count.
std::vector<Kind> tensor_per_name(const Step& step, const Definitions& /*definitions*/) {
  return std::vector(step.results.size(), Kind::tensor);
}

/// Methods of RETURNN's `Tensor` and `Dim`, and Python's ways to copy an object.
void declare_copies(Family& family) {
  const Parameter source = operand("source");
  const std::vector position{natural, negative};
  family.op("copy", {operand("tensor")});
  family.op("copy_transpose", {source, {"perm", {axes}}});
  family.op("copy_move_axis", {source, {"old_axis", position}, {"new_axis", position}});
  family.op("copy_swap_axes", {source, {"axis1", position}, {"axis2", position}});
  family.op("copy_with_feature_last", {source});
  family.op("copy_compatible_to_dims", {source, {"dims", {dims}}});
  family.op("copy_compatible_to", {source, operand("data")});
  family.op("copy_add_dim_by_tag", {source, {"dim_tag", {dim}}}, {optional("axis", position)});
  family.op("copy_squeeze_axes", {source, {"axes", {axes}}});
  family.op("declare_same_as", {source}, {{"axis", {axis}}, toggle("is_known", true)});
  family.op("deepcopy", {source}).has_gradient = false;
  OpSchema& pickle = family.op("pickle", {source}, {{"dims", {dims}}});
  pickle.has_gradient = false;
  pickle.dim_per_item_of = "dims";
}

}  // namespace

void declare_shape(Family family) {
  family.purpose = Purpose::rearrangement;
  const Parameter handle_dynamic_dims = optional("handle_dynamic_dims", {flag});
  OpSchema& pad =
      family.op("pad", {operand("source")},
                {{"axes", {axes}},
                 {"padding", {amounts}},
                 result_dims("out_dims", {dims}),
                 one_of("mode", {"constant", "reflect", "replicate", "circular"}, Term{"constant"}),
                 optional("value", {number, tensor}),
                 handle_dynamic_dims});
  pad.dim_per_item_of = "axes";
  pad.autocast = Autocast::widens;
  family.op("concat", {rest({"sources", {tensor_and_dim}})},
            {toggle("allow_broadcast", false), out_dim(), handle_dynamic_dims}, with_dim());
  family.op("concat_features", {rest(operand("sources"))}, {toggle("allow_broadcast", false)});
  family.op("merge_dims", {operand("source")}, {{"dims", {axes}}, out_dim()}, with_dim());
  family.op("split_dims", {operand("source")},
            {{"axis", {axis}},
             {"dims", {dims}},
             optional("pad_to_multiples", {flag}),
             optional("pad_value", {number})});
  family.op("reshape", {operand("source"), {"in_dims", {axes}}, {"out_dims", {dims}}});
  family.op("split", {operand("source")}, {{"axis", {axis}}, {"out_dims", {dims}}}).results_of =
      tensor_per_out_dim;
  family.op("stack", {{"sources", {tensors}}}, {out_dim()}, with_dim());
  OpSchema& unstack = family.op("unstack", {operand("source")}, {{"axis", {axis}}});
  unstack.results_of = tensor_per_name;
  unstack.picks_entries = true;
  family.op("expand_dim", {operand("source"), {"dim", {dim}}});
  family.op("expand_dims", {operand("source"), {"dims", {dims}}});
  family.op("squeeze", {operand("source"), {"axis", {axis}}});
  family.op("replace_dim", {operand("source")}, {{"in_dim", {axis}}, out_dim()}, with_dim());
  family.op(
      "replace_dim_v2", {operand("source")},
      {{"in_dim", {axis}}, {"out_dim", {dim}}, toggle("allow_expand", true), toggle("allow_shrink", true)});
  family.op("make_complex", {operand("real", DTypes::floating), operand("imag", DTypes::floating)},
            {out_dim()}, with_dim());
  family.op("real_as_complex", {operand("x", DTypes::floating)}, {{"pair_dim", {axis}}});
  declare_copies(family);
}

}  // namespace dimfuzz::ops
