#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_dims(Family family) {
  family.purpose = Purpose::dim_arithmetic;
  family.op("size_of", {{"dim", {dim}}});
  family.op("feature_dim_of", {operand("x")}, {}, {Kind::dim}).has_gradient = false;
  for (const auto* name : {"dim_add", "dim_sub", "dim_mul", "dim_floordiv", "dim_ceildiv"}) {
    family.op(name, {{"a", {dim, natural}}, {"b", {dim, natural}}}, {}, {Kind::dim});
  }
  for (const auto* name : {"dim_sub_left", "dim_div_left", "dim_div_right", "dim_ceildiv_left"}) {
    family.op(name, {{"a", {dim}}, {"b", {dim, natural}}}, {}, {Kind::dim});
  }
}

}  // namespace dimfuzz::ops
