#include "generate/recipes/shape_inputs.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The reaches to both sides add up to the window, which may be longer than any sequence.
void window(CallDraft& call) {
  Draft& draft = call.draft;
  const std::int64_t width = draft.choices.pick({3, 2, 3, 2, 1, 4, 5});
  call.set("window_dim", name_of(draw_static_dim(draft, width, call.main_operand().dims())));
  const std::int64_t left = draft.choices.below(width);
  for (const auto& [side, reach] : {std::pair{"window_left", left}, {"window_right", width - 1 - left}}) {
    if (call["padding"] != Term{"same"} || !draft.choices.happens(odds.often)) {
      call.omit(side);
    } else {
      call.set(side,
               draft.choices.happens(odds.evenly) ? name_of(draw_static_dim(draft, reach, {})) : Term{reach});
    }
  }
}

/// The frame has the history's other dims.
void cum_concat_step(CallDraft& call) {
  call.set("axis", name_of(call.take_axis()));
  call.set("prev_accum", call.main_operand().name);
  call.set("source", draw_tensor_over(call.draft, call.rows(), call.main_operand().value.dtype()).name);
}

/// The counts have the axis and what it depends on, and may have dims that the values lack.
void repeat(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = call.take_axis();
  Dims dims = draw_subset(draft, call.rows()) | axis.dependencies() | Dims{axis};
  if (draft.choices.happens(odds.sometimes)) dims = draw_superset(draft, dims, 1);
  const bool drops_all = draft.uses(Trait::empty, odds.rarely);
  const auto count = [&](const Point&, Choices& bulk) {
    return drops_all ? 0 : bulk.pick({1, 2, 0, 1, 0, 3});
  };
  call.set("in_spatial_dim", name_of(axis));
  call.set("repeats",
           draw_ints(draft, {draft.choices.shuffled(dims), count, std::nullopt, /*are_indices=*/true}).name);
}

}  // namespace

void sequence_recipes(Recipes& recipes) {
  recipes["window"] = window;
  recipes["cum_concat_step"] = cum_concat_step;
  recipes["repeat"] = repeat;
}

}  // namespace dimfuzz
