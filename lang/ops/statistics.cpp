#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_statistics(Family family) {
  const Parameter over{"axis", {axis, axes}};
  family.op("moments", {operand("x", DTypes::floating), over},
            {masking({true}),
             {"correction", {natural, fraction, tensor}, Term{0}, DTypes::numeric},
             optional("compute_dtype", {dtype}, DTypes::floating)},
            {Kind::tensor, Kind::tensor});
  family.op("normalize", {operand("a", DTypes::floating)}, {over, {"epsilon", {fraction}, Term{1e-6}}});
}

}  // namespace dimfuzz::ops
