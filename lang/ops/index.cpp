#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_index(Family family) {
  family.op("gather", {operand("source")},
            {{"indices", {batched_tensor, scalar_tensor, natural}},
             optional("axis", {axis}),
             toggle("clip_to_valid", false)});
  const std::vector bound{natural, negative, scalar_tensor, batched_tensor, dim};
  family.op("slice", {operand("source")},
            {{"axis", {axis}},
             optional("start", bound),
             optional("end", bound),
             optional("step", {natural, scalar_tensor}),
             optional("size", {natural, scalar_tensor, batched_tensor, dim}),
             out_dim()},
            with_dim());
}

}  // namespace dimfuzz::ops
