#include "generate/call.hpp"
#include "reference/evaluate.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// Sets `dims` and `mask` for the main operand, and returns a call of `masked_select` with them.
Step draw_selection(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims packed = call.take_axes();
  Dims dims = packed;
  if (draft.choices.happens(odds.often)) dims = dims | draw_subset(draft, call.main_operand().dims());
  if (!draft.uses(Trait::partial, odds.sometimes)) {
    for (const Dim& dim : packed) dims = dims | dim.dependencies();
  }
  call.set("dims", names_of(packed));
  call.set("mask", draw_tensor_over(draft, dims, DType::boolean).name);
  return {.op = "masked_select",
          .arguments{{"tensor", call.main_operand().name}, {"mask", call["mask"]}, {"dims", call["dims"]}}};
}

/// The tensor may lack dims of the mask.
void masked_select(CallDraft& call) {
  draw_selection(call);
  if (!call.draft.choices.happens(odds.occasionally)) return;
  const Dims dims = draw_subset(call.draft, call.main_operand().dims());
  call.set("tensor", draw_tensor_over(call.draft, dims, call.main_operand().value.dtype()).name);
}

/// The source is what the call `packing` gives for the main operand, or a literal of that shape.
void draw_packed(CallDraft& call, const Step& packing) {
  Draft& draft = call.draft;
  if (draft.may_call(packing.op) && draft.uses(Habit::chains)) {
    call.set("in_dim", name_of(std::get<Dim>(draft.add(packing).back())));
    return call.set("source", draft.result());
  }
  const Dim count = std::get<Dim>(evaluate(packing, draft.scope()).back());
  const Dim packed = draw_twin(
      draft, count.is_ragged() || draft.choices.happens(odds.evenly) ? count : Dim(count.largest()));
  call.set("in_dim", name_of(packed));
  call.set("source",
           draw_tensor_over(draft, call.rows() | Dims{packed}, call.main_operand().value.dtype()).name);
}

/// The backup fits the result.
void masked_scatter(CallDraft& call) {
  Draft& draft = call.draft;
  draw_packed(call, draw_selection(call));
  const Type& whole = call.main_operand().value.type();
  call.omit("backup");
  if (draft.choices.happens(odds.often)) return;
  const Dims dims = draft.choices.happens(odds.sometimes) ? draw_subset(draft, whole.dims) : whole.dims;
  call.set("backup", draw_tensor_over(draft, dims, whole.dtype).name);
}

void pad_packed(CallDraft& call) {
  call.set("dims", names_of(call.take_axes()));
  draw_packed(
      call, {.op = "pack_padded", .arguments{{"source", call.main_operand().name}, {"dims", call["dims"]}}});
}

}  // namespace

void packing_recipes(Recipes& recipes) {
  recipes["masked_select"] = masked_select;
  recipes["masked_scatter"] = masked_scatter;
  recipes["pad_packed"] = pad_packed;
}

}  // namespace dimfuzz
