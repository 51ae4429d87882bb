#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_mask(Family family) {
  family.op("range_over_dim", {{"dim", {dim}}}, {optional("dtype", {dtype}, DTypes::numeric)});
  family.op("sequence_mask", {{"dims", {dim, dims}}});
  family.op("masked_select", {operand("tensor")}, {{"mask", {mask}}, {"dims", {dims}}, out_dim()},
            with_dim());
  family.op("masked_scatter", {operand("source"), optional("backup", {tensor})},
            {{"mask", {mask}}, {"dims", {dims}}, {"in_dim", {axis}}});
}

}  // namespace dimfuzz::ops
