#include "generate/call.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// A tensor as the correction is over the result's dims, and mostly small enough to leave a variance.
void moments(CallDraft& call) {
  Draft& draft = call.draft;
  call["x"];
  call["axis"];
  if (!draft.choices.happens(odds.sometimes)) return;
  const Dims rows = draw_subset(draft, call.rows());
  const auto zero_or_one = [](const Point&, Choices& bulk) { return bulk.below(2); };
  const DType dtype = draft.choices.happens(odds.often) ? call.main_operand().value.dtype()
                                                        : draw_dtype(draft, DTypes::integer);
  call.set("correction", draw_ints(draft, {.dims = rows, .element = zero_or_one, .dtype = dtype}).name);
}

}  // namespace

void statistics_recipes(Recipes& recipes) { recipes["moments"] = moments; }

}  // namespace dimfuzz
