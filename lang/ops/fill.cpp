#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_fill(Family family) {
  family.purpose = Purpose::pointwise;
  const Parameter shape{"dims", {dims}};
  const Parameters type{optional("dtype", {dtype}), optional("sparse_dim", {dim}),
                        optional("feature_dim", {dim}), optional("like", {tensor})};
  for (const auto* name : {"full", "fill"})
    family.op(name, {}, Parameters{shape, {"fill_value", {number, tensor}}} + type);
  family.op("constant", {{"fill_value", {number}}}, Parameters{shape} + type).has_gradient = false;
  for (const auto* name : {"zeros", "ones"}) family.op(name, {shape}, type).has_gradient = false;
  for (const auto* name : {"zeros_like", "ones_like"})
    family.op(name, {operand("other")}).has_gradient = false;
}

}  // namespace dimfuzz::ops
