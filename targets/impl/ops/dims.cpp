#include "dimtag/dims.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

Binding arithmetic(Dim (*op)(const DimOrInt&, const DimOrInt&)) {
  return [op](Args c) { return op(c.get<DimOrInt>("a"), c.get<DimOrInt>("b")); };
}

}  // namespace

void bind_dims(Bindings& ops) {
  ops["size_of"] = [](Args c) { return size_of(c.dim("dim")); };
  ops["feature_dim_of"] = [](Args c) { return feature_dim_of(c.tensor("x")); };
  ops["dim_add"] = arithmetic(dimtag::operator+);
  // dimtag simplifies no expression, so a left form is its right form.
  ops["dim_sub"] = ops["dim_sub_left"] = arithmetic(dimtag::operator-);
  ops["dim_mul"] = arithmetic(dimtag::operator*);
  ops["dim_floordiv"] = arithmetic(dim_floordiv);
  ops["dim_div_right"] = ops["dim_div_left"] = arithmetic(dimtag::operator/);
  ops["dim_ceildiv"] = ops["dim_ceildiv_left"] = arithmetic(dim_ceildiv);
}

}  // namespace dimfuzz::impl
