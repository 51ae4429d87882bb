#include "lang/ops/family.hpp"

namespace dimfuzz::ops {
namespace {

/// The values, the indices into each axis, and the new dim.
std::vector<Kind> top_k_results(const Step& step, const Definitions& /*definitions*/) {
  std::vector kinds(1 + step["axis"].items().size(), Kind::tensor);
  kinds.push_back(Kind::dim);
  return kinds;
}

}  // namespace

void declare_order(Family family) {
  const Parameter source = operand("source", DTypes::numeric);
  const Parameter values = operand("values", DTypes::numeric);
  const std::vector count{natural, scalar_tensor, batched_tensor};
  const std::vector ranked{Kind::tensor, Kind::tensor, Kind::dim};
  family.op("sort", {source}, {{"axis", {axis}}, toggle("descending", false), toggle("stable", true)},
            ranked);
  family
      .op("top_k", {source},
          {{"axis", {axis, axes}}, optional("k", count), optional("k_dim", {dim}), toggle("sorted", true)},
          ranked)
      .results_of = top_k_results;
  family
      .op("search_sorted", {operand("sorted_seq", DTypes::numeric), values},
          {{"axis", {axis}},
           one_of("side", {"left", "right"}, Term{"left"}),
           {"out_dtype", {dtype}, Term{"int32"}, DTypes::integer}})
      .has_gradient = false;
  family.op("top_k_mask", {values}, {{"axis", {axis}}, {"k", count}}).has_gradient = false;
  family
      .op("top_p_mask", {operand("probs", DTypes::floating)},
          {{"axis", {axis}},
           {"p", {fraction, tensor}},
           toggle("one_more", true),
           {"min_tokens_to_keep", {natural}, Term{1}}})
      .has_gradient = false;
}

}  // namespace dimfuzz::ops
