#include "fuzz/features.hpp"

#include <algorithm>

namespace dimfuzz {

using namespace reference;

Operand draw_with_features(Draft& draft, const Dim& features, DTypes allowed) {
  const Dims dims = draw_superset(draft, {features}, draft.choices.below(3));
  const Operand model = draw_tensor_over(draft, dims, draw_dtype(draft, allowed));
  if (model.value.type().feature_dim == features) return model;

  // No op sets a `feature_dim`, so the literal is written again with one.
  const auto& steps = draft.program().steps;
  const auto literal = std::ranges::find(steps, std::vector{model.name.as<Name>().text}, &Step::results);
  require(literal != steps.end() && literal->op == "tensor", "the operand is no literal");
  Step step = *literal;
  step.results.clear();
  step.erase("sparse_dim");
  step.set("feature_dim", name_of(features));
  const Results results = draft.add(std::move(step));
  return {draft.result(), std::get<Tensor>(results.front())};
}

}  // namespace dimfuzz
