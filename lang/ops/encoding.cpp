#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_encoding(Family family) {
  const Parameter float_dtype = optional("dtype", {dtype}, DTypes::floating);
  family.op("relative_positional_encoding", {},
            {{"query_spatial_dim", {dim, single_step}},
             {"key_value_spatial_dim", {dim}},
             {"feat_dim", {dim}},
             {"query_offset", {natural, negative}, Term{0}},
             float_dtype},
            with_dim());
  family.op("sinusoidal_positional_encoding", {},
            {{"spatial_dim", {dim, single_step}},
             {"feat_dim", {dim}},
             optional("offset", {natural, negative, scalar_tensor, batched_tensor}),
             {"base", {real}, Term{1e4}},
             float_dtype});
  family.op("sinusoidal_encoding", {operand("indices", DTypes::integer)},
            {{"feat_dim", {dim}}, {"base", {real}, Term{1e4}}, float_dtype});
}

}  // namespace dimfuzz::ops
