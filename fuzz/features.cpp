#include "fuzz/features.hpp"

namespace dimfuzz {

using namespace reference;

Operand draw_with_features(Draft& draft, const Dim& features, DTypes allowed) {
  const Dims dims = draw_superset(draft, {features}, draft.choices.below(3));
  Operand model = draw_tensor_over(draft, dims, draw_dtype(draft, allowed));
  if (model.value.type().feature_dim == features) return model;

  // No op sets a `feature_dim`, so the values are written again with one.
  require(is_specified(model.value), "a literal has no unspecified element");
  return draw_literal(draft, tabulate({dims, model.value.dtype(), std::nullopt, features},
                                      [&](const Point& at) { return model.value[at].stored(); }));
}

}  // namespace dimfuzz
