#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_dims(Family family) {
  family.op("size_of", {{"dim", {dim}}});
  for (const auto* name : {"dim_add", "dim_sub", "dim_mul", "dim_floordiv", "dim_ceildiv"}) {
    family.op(name, {{"a", {dim, natural}}, {"b", {dim, natural}}}, {}, {Kind::dim});
  }
}

}  // namespace dimfuzz::ops
