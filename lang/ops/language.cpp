#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_language(Family family) {
  family.op("dim", {{"size", {natural, scalar_tensor, batched_tensor}}},
            {optional("name", {text}), one_of("kind", {"batch", "spatial", "feature"}, Term{}),
             one_of("jagged", {"offsets", "list", "lengths", "narrow", "narrow_end"}, Term{"offsets"})},
            {Kind::dim});
  family.op("tensor", {{"dims", {dims}}, {"dtype", {dtype}}, {"values", {values}}},
            {optional("sparse_dim", {dim}),
             optional("feature_dim", {dim}),
             toggle("requires_grad", false),
             optional("order", {dims}),
             {"pad", {number}, Term{0}},
             one_of("strides", {"contiguous", "reversed", "gapped"}, Term{"contiguous"}),
             toggle("max_seqlen", false),
             toggle("leading_ones", false)});
  family.op("drop", {rest({"names", {any_name}})}, {}, {});
  family.op("collect", {}, {}, {});
  family.op("expect", {{"x", {tensor, dim}}, {"dims", {dims}}, {"values", {values}}},
            {optional("dtype", {dtype}), optional("sparse_dim", {dim}), optional("feature_dim", {dim}),
             optional("atol", {number})},
            {});
  family.op("expect_refusal", {}, {}, {});
}

}  // namespace dimfuzz::ops
