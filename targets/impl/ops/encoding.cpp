#include "dimtag/encoding.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

dimtag::DType float_dtype(Args c) { return c.maybe<dimtag::DType>("dtype").value_or(at::kFloat); }

}  // namespace

void bind_encoding(Bindings& ops) {
  ops["relative_positional_encoding"] = [](Args c) {
    return relative_positional_encoding({.query_spatial_dim = c.get<SpatialDim>("query_spatial_dim"),
                                         .key_value_spatial_dim = c.dim("key_value_spatial_dim"),
                                         .feat_dim = c.dim("feat_dim"),
                                         .query_offset = c.get<std::int64_t>("query_offset"),
                                         .dtype = float_dtype(c)});
  };
  ops["sinusoidal_positional_encoding"] = [](Args c) {
    return sinusoidal_positional_encoding({.spatial_dim = c.get<SpatialDim>("spatial_dim"),
                                           .feat_dim = c.dim("feat_dim"),
                                           .offset = c.maybe<IntOrTensor>("offset"),
                                           .base = c.get<double>("base"),
                                           .dtype = float_dtype(c)});
  };
}

}  // namespace dimfuzz::impl
