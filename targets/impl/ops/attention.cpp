#include "dimtag/attention.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_attention(Bindings& ops) {
  ops["dot_attention"] = [](Args c) {
    return dot_attention(c.tensor("query"), c.tensor("keys"), c.tensor("values"),
                         {.key_dim = c.dim("key_dim"),
                          .axis = c.dim("axis"),
                          .causal_query_spatial_dim = c.maybe<Dim>("causal_query_spatial_dim"),
                          .scale = c.maybe<double>("scale")});
  };
}

}  // namespace dimfuzz::impl
