#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_mask(Family family) {
  const Parameter range_dtype = optional("dtype", {dtype}, DTypes::numeric);
  family.op("range_over_dim", {{"dim", {dim}}}, {range_dtype});
  family.op("range_over_dim_strided", {{"dim", {dim}}},
            {{"stride", {positive, scalar_tensor, batched_tensor}}, out_dim(), range_dtype}, with_dim());
  family.op("range_over_merged_dims", {{"dims", {dims}}}, {range_dtype});
  family.op("sequence_mask", {{"dims", {dim, dims}}});
  family.op("num_elements_of_shape", {{"dims", {dims, dim}}}, {masking({true})});
  family.op("copy_masked", {operand("source"), {"mask_value", {number, tensor}}}, {optional("dims", {axes})});
}

}  // namespace dimfuzz::ops
