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
  ops["dim_add"] = arithmetic(dimtag::operator+);
  ops["dim_sub"] = arithmetic(dimtag::operator-);
  ops["dim_mul"] = arithmetic(dimtag::operator*);
  ops["dim_floordiv"] = arithmetic(dim_floordiv);
  ops["dim_ceildiv"] = arithmetic(dim_ceildiv);
}

}  // namespace dimfuzz::impl
