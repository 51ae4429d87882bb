#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_dims(Entries& entries) {
  BIND("size_of", dt::size_of(arg.dim("dim")));
  BIND("feature_dim_of", dt::feature_dim_of(arg.tensor("x")));
  BIND("dim_add", arg.get<dt::DimOrInt>("a") + arg.get<dt::DimOrInt>("b"));
  BIND("dim_sub", arg.get<dt::DimOrInt>("a") - arg.get<dt::DimOrInt>("b"));
  BIND("dim_mul", arg.get<dt::DimOrInt>("a") * arg.get<dt::DimOrInt>("b"));
  BIND("dim_div_right", arg.get<dt::DimOrInt>("a") / arg.get<dt::DimOrInt>("b"));
  BIND("dim_floordiv", dt::dim_floordiv(arg.get<dt::DimOrInt>("a"), arg.get<dt::DimOrInt>("b")));
  BIND("dim_ceildiv", dt::dim_ceildiv(arg.get<dt::DimOrInt>("a"), arg.get<dt::DimOrInt>("b")));
  // dimtag simplifies no expression, so a left form is its right form.
  BIND("dim_sub_left", arg.get<dt::DimOrInt>("a") - arg.get<dt::DimOrInt>("b"));
  BIND("dim_div_left", arg.get<dt::DimOrInt>("a") / arg.get<dt::DimOrInt>("b"));
  BIND("dim_ceildiv_left", dt::dim_ceildiv(arg.get<dt::DimOrInt>("a"), arg.get<dt::DimOrInt>("b")));
}

}  // namespace dimfuzz::impl
