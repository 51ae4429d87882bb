#include "generate/call.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// Perhaps a `sparse_dim` or `feature_dim` that suits the dims and the dtype.
void draw_type(CallDraft& call, DType dtype) {
  Draft& draft = call.draft;
  const Dims dims = call.values().dims("dims");
  call.omit("sparse_dim");
  call.omit("feature_dim");
  if (!is_float(dtype) && draft.uses(Trait::sparse_dim)) {
    // Enough classes for any number that is drawn.
    call.set("sparse_dim", name_of(draw_twin(draft, Dim(dtype == DType::boolean ? 2 : 8))));
  } else if (!dims.empty() && draft.uses(Trait::feature_dim)) {
    call.set("feature_dim", name_of(draft.choices.pick(dims)));
  }
}

/// Draws `dims` and what decides on the dtype. A tensor as `like` mostly shares dims with the result.
DType dtype_drawn(CallDraft& call, DType if_none) {
  Draft& draft = call.draft;
  const Dims dims = draw_superset(draft, {}, draft.choices.below(4));
  call.set("dims", names_of(dims));
  call.omit("like");
  if (draft.choices.happens(odds.often)) {
    if_none = draw_dtype(draft, DTypes::any);
    const Dims shared = draft.choices.happens(odds.evenly) ? dims : draw_subset(draft, dims);
    call.set("like",
             draw_tensor_over(draft, draw_superset(draft, shared, draft.choices.below(2)), if_none).name);
  }
  call["dtype"];
  return call.values().dtype("dtype", if_none);
}

/// A number fits the dtype, and a tensor has no dims.
void full(CallDraft& call) {
  Draft& draft = call.draft;
  const DType own = draw_dtype(draft, DTypes::any);
  const DType dtype = dtype_drawn(call, own);
  const bool is_tensor = call.schema()["fill_value"].takes(Form::tensor) && draft.choices.happens(odds.often);
  call.set("fill_value", is_tensor ? draw_tensor_over(draft, {}, own).name : draw_number(draft, dtype));
  draw_type(call, dtype);
}

}  // namespace

void fill_recipes(Recipes& recipes) {
  recipes["full"] = recipes["fill"] = recipes["constant"] = full;
  recipes["zeros"] =
      recipes["ones"] = [](CallDraft& call) { draw_type(call, dtype_drawn(call, DType::float32)); };
}

}  // namespace dimfuzz
