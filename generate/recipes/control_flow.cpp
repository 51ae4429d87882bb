#include "generate/recipes/shape_inputs.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// `x` has the state's dtype, which the body takes, and mostly all of its dims.
void draw_loop_operands(CallDraft& call) {
  Draft& draft = call.draft;
  call.require_dtypes(schema_of(call["body"].as<std::string>())["a"].dtypes);
  const Operand state = call.main_operand();
  call.set("initial", state.name);
  const Dims dims = draft.choices.happens(odds.often) ? draw_subset(draft, state.dims()) : state.dims();
  call.set("x", draw_tensor_over(draft, dims, state.value.dtype()).name);
}

void cond(CallDraft& call) {
  draw_loop_operands(call);
  call.set("pred", call.draft.choices.happens(odds.sometimes)
                       ? call.draw(Form::flag, "pred")
                       : draw_tensor_over(call.draft, {}, DType::boolean).name);
}

void while_append(CallDraft& call) {
  call.set("axis", name_of(call.take_axis()));
  call.set("initial", call.main_operand().name);
  call.set("x", draw_frame(call.draft, call.main_operand().value, call.rows()));
}

void tensor_array_item(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = call.take_axis();
  require(axis.largest() > 0, "the array is empty");
  const std::int64_t index = draft.choices.below(axis.largest());
  call.set("axis", name_of(axis));
  call.set("index", draft.choices.happens(odds.evenly)
                        ? Term{index}
                        : draw_ints(draft, {{}, [&](const Point&, Choices&) { return index; }}).name);
}

/// An item for each index of the axis, which may be ragged over the items' dims.
void tensor_array_stack(CallDraft& call) {
  Draft& draft = call.draft;
  const Operand first = call.main_operand();
  const Dim axis = draw_dim_beside(draft, first.dims());
  require(axis.largest() <= odds.max_size, "there would be many items");
  Term::List items{first.name};
  while (std::ssize(items) < axis.largest()) items.push_back(draw_frame(draft, first.value, first.dims()));
  call.set("sources", {items});
  call.set("axis", name_of(axis));
}

}  // namespace

void control_flow_recipes(Recipes& recipes) {
  recipes["while_loop"] = recipes["scan_while"] = draw_loop_operands;
  recipes["cond"] = cond;
  recipes["while_append"] = while_append;
  recipes["tensor_array_item"] = tensor_array_item;
  recipes["tensor_array_stack"] = tensor_array_stack;
}

}  // namespace dimfuzz
