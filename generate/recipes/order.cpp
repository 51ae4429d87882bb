#include <algorithm>
#include <limits>

#include "generate/call.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The least or greatest value of the dtype, which is also what a library may put into the padding.
Number extreme(DType dtype, bool is_least) {
  if (is_float(dtype))
    return Number::of_real(dtype, (is_least ? -1 : 1) * std::numeric_limits<double>::infinity());
  const std::int64_t greatest = facts_of(dtype).greatest;
  return Number::of_int(dtype, is_least ? -greatest - 1 : greatest);
}

/// Dims whose last can serve as the axis, since no other depends on it.
Dims draw_rows_and_axis(Draft& draft) {
  const Dims dims = nesting_order(draw_superset(draft, {}, draft.choices.between(1, 3)));
  require(!dims.empty(), "the dims are large");
  return dims;
}

/// Now and then, the main operand is full of ties and extremes.
void draw_ranked(CallDraft& call, std::string_view parameter) {
  Draft& draft = call.draft;
  if (!draft.uses(Trait::nonfinite, odds.sometimes)) return;
  const Type type{draw_rows_and_axis(draft), draw_dtype(draft, DTypes::numeric)};
  Choices bulk = draft.choices.branch();
  call.set_main_operand(parameter, draw_literal(draft, tabulate(type, [&](const Point&) {
                                                  return bulk.happens(odds.evenly)
                                                             ? extreme(type.dtype, !bulk.happens(odds.often))
                                                             : Number::of_int(type.dtype,
                                                                              bulk.between(-1, 1));
                                                })));
}

/// Mostly no more than a row has.
Term draw_k(CallDraft& call, const Dims& axes) {
  Draft& draft = call.draft;
  const Form form =
      draft.choices.pick({Form::natural, Form::natural, Form::scalar_tensor, Form::batched_tensor});
  const Dims dims = form == Form::batched_tensor ? draw_subset(draft, call.rows()) : Dims{};
  const bool may_exceed = draft.choices.happens(odds.sometimes);
  const auto k = [&](const Point& at, Choices& choices) {
    std::int64_t most = volume(axes);
    if (!may_exceed) {
      for_each_point(call.rows() - dims, at, [&](const Point& row) {
        most = std::min<std::int64_t>(most, std::ssize(elements_along(call.main_operand().value, axes, row)));
      });
    }
    return choices.between(draft.has(Trait::empty) ? 0 : std::min<std::int64_t>(most, 1), most);
  };
  return form == Form::natural ? Term{k({}, draft.choices)} : draw_ints(draft, {dims, k}).name;
}

void top_k(CallDraft& call) {
  Draft& draft = call.draft;
  draw_ranked(call, "source");
  call.set("axis", call.draw(draft.choices.pick({Form::axis, Form::axes}), "axis"));
  const Dims axes = call.values().dims("axis");
  call.set("k", draw_k(call, axes));
  call.omit("k_dim");
  if (!draft.choices.happens(odds.often)) return;
  call.set("k_dim", name_of(draw_twin(draft, call.values().amount(call["k"]))));
  if (draft.choices.happens(odds.evenly)) call.omit("k");
}

void top_k_mask(CallDraft& call) {
  draw_ranked(call, "values");
  const Dim axis = call.take_axis();
  call.set("axis", name_of(axis));
  call.set("k", draw_k(call, {axis}));
}

/// Probabilities in sixteenths can sum to `p` exactly.
void top_p_mask(CallDraft& call) {
  Draft& draft = call.draft;
  const DType dtype = draw_dtype(draft, DTypes::floating);
  const std::int64_t parts = draft.choices.pick({16, 16, 100});
  Choices bulk = draft.choices.branch();
  const auto draw_fractions = [&](const Dims& dims, std::int64_t most) {
    return draw_literal(draft, tabulate({dims, dtype}, [&](const Point&) {
                          return Number::of_real(dtype, static_cast<double>(bulk.between(0, most)) / parts);
                        }));
  };
  if (!draft.uses(Habit::chains, odds.occasionally))
    call.set_main_operand("probs", draw_fractions(draw_rows_and_axis(draft), parts / 2));
  call.set("axis", name_of(call.take_axis()));
  const bool varies = draft.choices.happens(odds.often);
  if (varies) require(call.main_operand().value.dtype() == dtype, "'p' would have another dtype");
  call.set("p", varies ? draw_fractions(draw_subset(draft, call.rows()), parts).name
                       : call.draw(Form::fraction, "p"));
}

/// The rows ascend, with repeats, through the range in which most values lie.
void search_sorted(CallDraft& call) {
  Draft& draft = call.draft;
  const Type type{draw_rows_and_axis(draft), draw_dtype(draft, DTypes::numeric)};
  const Dim& axis = type.dims.back();
  const bool has_extremes = draft.uses(Trait::nonfinite, odds.often);
  Choices bulk = draft.choices.branch();
  std::int64_t level = 0;
  const Tensor sorted = tabulate(type, [&](const Point& at) {
    level = at[axis] == 0 ? bulk.between(-4, 1) : level + bulk.below(3);
    const bool is_extreme = has_extremes && (level < -2 || level > 2);
    return is_extreme ? extreme(type.dtype, level < 0) : Number::of_int(type.dtype, level);
  });
  call.set_main_operand("sorted_seq", draw_literal(draft, sorted));
  call.set("axis", name_of(axis));
  const Dims dims = draw_superset(draft, type.dims - Dims{axis}, draft.choices.below(3));
  call.set("values", draw_tensor_over(draft, dims, type.dtype).name);
}

}  // namespace

void order_recipes(Recipes& recipes) {
  recipes["sort"] = [](CallDraft& call) { draw_ranked(call, "source"); };
  recipes["top_k"] = top_k;
  recipes["top_k_mask"] = top_k_mask;
  recipes["top_p_mask"] = top_p_mask;
  recipes["search_sorted"] = search_sorted;
}

}  // namespace dimfuzz
