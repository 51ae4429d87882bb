#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_encoding(Entries& entries) {
  BIND("relative_positional_encoding",
       dt::relative_positional_encoding({.query_spatial_dim = arg.get<dt::SpatialDim>("query_spatial_dim"),
                                         .key_value_spatial_dim = arg.dim("key_value_spatial_dim"),
                                         .feat_dim = arg.dim("feat_dim"),
                                         .query_offset = arg.get<Int>("query_offset"),
                                         .dtype = arg.maybe<dt::DType>("dtype").value_or(at::kFloat)}));
  BIND("sinusoidal_positional_encoding",
       dt::sinusoidal_positional_encoding({.spatial_dim = arg.get<dt::SpatialDim>("spatial_dim"),
                                           .feat_dim = arg.dim("feat_dim"),
                                           .offset = arg.maybe<IntOrTensor>("offset"),
                                           .base = arg.get<double>("base"),
                                           .dtype = arg.maybe<dt::DType>("dtype").value_or(at::kFloat)}));
  BIND("sinusoidal_encoding",
       dt::sinusoidal_encoding(arg.tensor("indices"),
                               {.feat_dim = arg.dim("feat_dim"),
                                .base = arg.get<double>("base"),
                                .dtype = arg.maybe<dt::DType>("dtype").value_or(at::kFloat)}));
}

}  // namespace dimfuzz::impl
