#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_reduce(Family family) {
  const Parameter use_mask = toggle("use_mask", true);
  for (const auto& [name, dtypes] : {std::pair{"reduce_sum", DTypes::numeric},
                                     {"reduce_mean", DTypes::floating},
                                     {"reduce_max", DTypes::numeric},
                                     {"reduce_min", DTypes::numeric},
                                     {"reduce_any", DTypes::boolean},
                                     {"reduce_all", DTypes::boolean}}) {
    family.op(name, {operand("source", dtypes)}, {{"axis", {axis, axes}}, use_mask});
  }
  family.op("reduce_argmax", {operand("source", DTypes::numeric)}, {{"axis", {axis}}, use_mask});
  family.op("softmax", {operand("a", DTypes::floating)}, {{"axis", {axis}}, use_mask});
  family.op("matmul", {operand("a", DTypes::numeric), operand("b", DTypes::numeric)},
            {{"reduce", {axis, axes}}, use_mask});
}

}  // namespace dimfuzz::ops
