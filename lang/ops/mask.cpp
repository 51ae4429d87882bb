#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_mask(Family family) {
  const Parameter range_dtype = optional("dtype", {dtype}, DTypes::numeric);
  family.op("range_over_dim", {{"dim", {dim}}}, {range_dtype});
  family.op("range_over_dim_strided", {{"dim", {dim}}},
            {{"stride", {positive, scalar_tensor, batched_tensor}}, out_dim(), range_dtype}, with_dim());
  family.op("range_over_merged_dims", {{"dims", {dims}}}, {range_dtype});
  family.op("sequence_mask", {{"dims", {dim, dims}}}, {optional("like", {tensor})}).has_gradient = false;
  family.op("num_elements_of_shape", {{"dims", {dims, dim}}}, {masking({true}), optional("source", {tensor})})
      .has_gradient = false;
  family.op("masked_fraction_of_shape", {{"dims", {dims, dim}}}, {toggle("inverse", false)});
  family.op("last_frame_position_of_dim", {{"dim", {dim}}});
  const auto bound = [](std::string_view name, double fallback) {
    return Parameter{name, {fraction, negative, real, tensor}, Term{fallback}, DTypes::floating};
  };
  family.op("linspace_over_dim", {{"dim", {dim}}, bound("start", 0), bound("end", 1)},
            {optional("dtype", {dtype}, DTypes::floating)});
  family.op("copy_masked", {operand("source"), {"mask_value", {number, tensor}}}, {optional("dims", {axes})});
}

}  // namespace dimfuzz::ops
