#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_attention(Family family) {
  const DTypes floats = DTypes::floating;
  family
      .op("dot_attention", {operand("query", floats), operand("keys", floats), operand("values", floats)},
          {{"key_dim", {dim}},
           {"axis", {dim}},
           {"att_dropout", {fraction}, Term{0.0}},
           optional("att_dropout_broadcast", {flag}),
           optional("causal_query_spatial_dim", {dim}),
           optional("scale", {real})})
      .autocast = Autocast::lowers;
}

}  // namespace dimfuzz::ops
