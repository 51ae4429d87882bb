#include "generate/call.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The axis is static and even. It is the `feature_dim` if it is left out.
void gating(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = copy_of(draft, Dim(2 * draw_size(draft, draft.choices)));
  if (draft.choices.happens(odds.evenly)) {
    call.set_main_operand("x", draw_with_features(draft, axis, DTypes::floating));
    call.omit("axis");
    return;
  }
  const Dims dims = draw_superset(draft, {axis}, draft.choices.below(3));
  call.set_main_operand("x", draw_tensor_over(draft, dims, draw_dtype(draft, DTypes::floating)));
  call.set("axis", name_of(axis));
}

}  // namespace

void activation_recipes(Recipes& recipes) { recipes["gating"] = gating; }

}  // namespace dimfuzz
