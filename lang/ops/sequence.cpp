#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_sequence(Family family) {
  const Parameter out_spatial_dim = result_dims("out_spatial_dim", {dim});
  family.op("window", {operand("source")},
            {{"spatial_dim", {axis}},
             {"window_dim", {dim}},
             optional("window_right", {natural, dim}),
             optional("window_left", {natural, dim}),
             one_of("padding", {"same", "valid"}, Term{"same"}),
             optional("pad_value", {number}),
             {"stride", {positive, scalar_tensor}, Term{1}},
             out_spatial_dim,
             masking()},
            with_dim());
  family.op("cum_concat_step", {operand("source")},
            {operand("prev_accum"), {"axis", {axis}}, out_spatial_dim}, with_dim());
  family.op("repeat", {operand("values")},
            {{"in_spatial_dim", {axis}},
             {"repeats", {batched_tensor}},
             out_spatial_dim,
             optional("max_len_factor", {positive})},
            with_dim());
  family.op("limit_repeats", {operand("repeats", DTypes::integer)},
            {{"in_spatial_dim", {axis}}, {"max_len_factor", {real}}});
  family.op("expand_make_non_empty", {operand("source")}, {{"axis", {axis}}, out_dim()}, with_dim());
  for (const auto* name : {"shift_left", "shift_right"}) {
    family.op(name, {operand("source")},
              {{"axis", {axis}}, {"pad_value", {number, tensor}}, {"amount", {natural}, Term{1}}});
  }
  family.op("reverse_sequence", {operand("tensor")}, {{"axis", {axis}}, toggle("handle_dynamic_dims", true)});
}

}  // namespace dimfuzz::ops
