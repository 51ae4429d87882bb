#include "generate/recipes/shape_inputs.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The reaches to both sides add up to the window, which may be longer than any sequence.
void window(CallDraft& call) {
  Draft& draft = call.draft;
  const std::int64_t width = draft.choices.pick({3, 2, 3, 2, 1, 4, 5});
  call.set("window_dim", name_of(draw_static_dim(draft, width, call.main_operand().dims())));
  if (draft.choices.happens(odds.occasionally)) {
    call.set(
        "stride",
        draw_ints(draft, {{}, [](const Point&, Choices& choices) { return choices.between(1, 3); }}).name);
  }
  if (call["stride"] == Term{1}) call.omit("out_spatial_dim");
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

/// Many sequences are over the limit. The factors are exact in any float dtype.
void limit_repeats(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = draw_dim(draft);
  const Dims dims = draw_superset(draft, with_rows({axis}), draft.choices.below(2));
  const auto count = [](const Point&, Choices& bulk) { return bulk.pick({1, 2, 0, 3, 5, 9}); };
  call.set("repeats", draw_ints(draft, {dims, count, std::nullopt, /*are_indices=*/true}).name);
  call.set("in_spatial_dim", name_of(axis));
  call.set("max_len_factor", draft.choices.pick<Term>({{2}, {1}, {1.5}, {2.25}, {4.0}}));
}

/// Empty axes are rare otherwise.
void expand_make_non_empty(CallDraft& call) {
  Draft& draft = call.draft;
  if (draft.choices.happens(odds.evenly)) return;
  const Dims rows = draw_superset(draft, {}, draft.choices.below(3));
  const auto nothing = [](const Point&) { return Number::of_int(DType::int32, 0); };
  const Dim axis =
      copy_of(draft, draft.choices.happens(odds.often)
                         ? Dim(0)
                         : Dim(tabulate({with_rows(draw_subset(draft, rows)), DType::int32}, nothing)));
  call.set_main_operand("source", draw_tensor_over(draft, rows | Dims{axis}, draw_dtype(draft, DTypes::any)));
  call.set("axis", name_of(axis));
}

}  // namespace

void sequence_recipes(Recipes& recipes) {
  recipes["window"] = window;
  recipes["cum_concat_step"] = cum_concat_step;
  recipes["repeat"] = repeat;
  recipes["limit_repeats"] = limit_repeats;
  recipes["expand_make_non_empty"] = expand_make_non_empty;
}

}  // namespace dimfuzz
