#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_reduce(Family family) {
  const Parameter use_mask = masking({true});
  const Parameter over{"axis", {axis, axes}};
  for (const auto& [name, dtypes] : {std::pair{"reduce_sum", DTypes::numeric},
                                     {"reduce_mean", DTypes::floating},
                                     {"reduce_max", DTypes::numeric},
                                     {"reduce_min", DTypes::numeric},
                                     {"reduce_logsumexp", DTypes::floating},
                                     {"reduce_logmeanexp", DTypes::floating},
                                     {"reduce_any", DTypes::boolean},
                                     {"reduce_all", DTypes::boolean}}) {
    family.op(name, {operand("source", dtypes)}, {over, use_mask});
  }
  for (const auto* name : {"reduce_argmax", "reduce_argmin"}) {
    family.op(name, {operand("source", DTypes::numeric)}, {over, use_mask}).has_gradient = false;
  }
  family.op("reduce", {operand("source")},
            {one_of("mode", {"sum", "max", "min", "mean", "logsumexp", "any", "all", "argmin", "argmax"}),
             over, use_mask});
  family.op("reduce_out", {operand("source", DTypes::numeric)},
            {one_of("mode", {"max", "sum", "mean"}), {"num_pieces", {positive}}, out_dim()});
  for (const auto* name : {"softmax", "log_softmax"}) {
    family.op(name, {operand("a", DTypes::floating)}, {{"axis", {axis}}, use_mask});
  }
  family.op("cumsum", {operand("source", DTypes::numeric)}, {{"spatial_dim", {axis}}});
  family
      .op("matmul", {operand("a", DTypes::numeric), operand("b", DTypes::numeric)},
          {{"reduce", {axis, axes}}, use_mask})
      .autocast = Autocast::lowers;
}

}  // namespace dimfuzz::ops
