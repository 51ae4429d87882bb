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

/// A tensor given as `parameter` has the dims of the call, and perhaps one more.
auto with_tensor_over_dims(std::string_view parameter) {
  return [=](CallDraft& call) {
    Draft& draft = call.draft;
    call["dims"];
    call.omit(parameter);
    if (!draft.choices.happens(odds.often)) return;
    const Dims dims = draw_superset(draft, with_rows(call.values().dims("dims")), draft.choices.below(2));
    call.set(parameter, draw_tensor_over(draft, dims, draw_dtype(draft, DTypes::any)).name);
  };
}

/// A tensor as a bound has the result's dtype, and some of the dims that the sizes have.
void linspace_over_dim(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim dim = draw_dim(draft);
  call.set("dim", name_of(dim));
  call["dtype"];
  for (const std::string_view bound : {"start", "end"}) {
    const Form form = draft.choices.pick(call.schema()[bound].forms);
    if (draft.choices.happens(odds.sometimes)) {
      call.omit(bound);
    } else {
      call.set(bound, form != Form::tensor ? call.draw(form, bound)
                                           : draw_tensor_over(draft, draw_subset(draft, dim.dependencies()),
                                                              call.values().dtype("dtype"))
                                                 .name);
    }
  }
}

}  // namespace

void mask_recipes(Recipes& recipes) {
  recipes["range_over_dim_strided"] = range_over_dim_strided;
  recipes["sequence_mask"] = with_tensor_over_dims("like");
  recipes["num_elements_of_shape"] = with_tensor_over_dims("source");
  recipes["linspace_over_dim"] = linspace_over_dim;
}

}  // namespace dimfuzz
