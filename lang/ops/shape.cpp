#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_shape(Family family) {
  const Parameter handle_dynamic_dims = optional("handle_dynamic_dims", {flag});
  family
      .op("pad", {operand("source")},
          {{"axes", {axes}},
           {"padding", {amounts}},
           optional("out_dims", {dims}),
           one_of("mode", {"constant", "reflect", "replicate", "circular"}, Term{"constant"}),
           optional("value", {number, tensor}),
           handle_dynamic_dims})
      .dim_per_item_of = "axes";
  family.op("concat", {rest({"sources", {tensor_and_dim}})},
            {toggle("allow_broadcast", false), out_dim(), handle_dynamic_dims}, with_dim());
  family.op("merge_dims", {operand("source")}, {{"dims", {axes}}, out_dim()}, with_dim());
  family.op("split_dims", {operand("source")}, {{"axis", {axis}}, {"dims", {dims}}});
  family.op("replace_dim", {operand("source")}, {{"in_dim", {axis}}, out_dim()}, with_dim());
  family.op(
      "replace_dim_v2", {operand("source")},
      {{"in_dim", {axis}}, {"out_dim", {dim}}, toggle("allow_expand", true), toggle("allow_shrink", true)});
}

}  // namespace dimfuzz::ops
