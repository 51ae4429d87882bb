#include "generate/call.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// A tensor as the stride is above 0, and mostly varies over dims that the sizes do.
void range_over_dim_strided(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim dim = draw_dim(draft);
  call.set("dim", name_of(dim));
  if (draft.choices.happens(odds.evenly)) return call.set("stride", call.draw(Form::positive, "stride"));
  const Dims rows = draw_superset(draft, draw_subset(draft, dim.dependencies()), draft.choices.below(2));
  const auto stride = [](const Point&, Choices& choices) { return choices.between(1, 4); };
  call.set("stride", draw_ints(draft, {rows - Dims{dim}, stride}).name);
}

}  // namespace

void mask_recipes(Recipes& recipes) { recipes["range_over_dim_strided"] = range_over_dim_strided; }

}  // namespace dimfuzz
