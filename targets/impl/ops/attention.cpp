#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_attention(Entries& entries) {
  BIND("dot_attention",
       dt::dot_attention(arg.tensor("query"), arg.tensor("keys"), arg.tensor("values"),
                         {.key_dim = arg.dim("key_dim"),
                          .axis = arg.dim("axis"),
                          .causal_query_spatial_dim = arg.maybe<dt::Dim>("causal_query_spatial_dim"),
                          .scale = arg.maybe<double>("scale")}));
}

}  // namespace dimfuzz::impl
