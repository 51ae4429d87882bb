#include "fuzz/call.hpp"
#include "reference/dims.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

Term draw_amount(CallDraft& call) {
  Draft& draft = call.draft;
  if (!draft.choices.one_in(3)) return {draft.choices.pick({1, 0, 0, 2})};
  if (draft.choices.one_in(3)) return name_of(copy_of(draft, Dim(draft.choices.below(3))));
  const Operand sizes = draw_sizes(draft, draw_subset(draft, call.rows()));
  return draft.choices.one_in(2) ? sizes.name : name_of(copy_of(draft, Dim(sizes.value)));
}

/// A pair of amounts for each axis, and a value in mode `constant` only.
void pad(CallDraft& call) {
  Term::List padding(call["axes"].items().size());
  for (Term& pair : padding) pair = {Term::List{draw_amount(call), draw_amount(call)}};
  call.set("padding", {padding});
  if (call["mode"] != Term{"constant"}) call.omit("value");
}

/// The sources share their other dims.
void concat(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim first = call.take_axis();
  Term::List sources{{Term::List{call.lead().name, name_of(first)}}};
  for (std::int64_t more = draft.choices.pick({1, 1, 1, 2, 0}); more > 0; --more) {
    const Dims rows = call["allow_broadcast"].as<bool>() ? draw_subset(draft, call.rows()) : call.rows();
    const Dims others = draw_superset(draft, call.rows(), 1) - call.rows();
    const Dim axis = others.size() == 1 ? others.front() : first;
    const Operand source = draw_tensor_over(draft, rows | Dims{axis}, call.lead().value.dtype());
    sources.push_back({Term::List{source.name, name_of(axis)}});
  }
  call.set("sources", {draft.choices.shuffled(sources)});
}

/// The axis is as long as the product of its parts.
void split_dims(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims all = draw_superset(draft, {}, draft.choices.between(1, 4));
  Dims parts = draft.choices.some_of(all);
  if (parts.empty()) parts = all;
  const Dims rows = all - parts;
  const Dim product = product_of(parts);
  const bool is_exact = product.largest() == volume(parts) && contains_all(rows, product.dependencies());
  const Dim axis = draw_twin(draft, is_exact ? product : Dim(volume(parts)));
  call.lead_with("source", draw_tensor_over(draft, rows | Dims{axis}, draw_dtype(draft, DTypes::any)));
  call.set("axis", name_of(axis));
  call.set("dims", names_of(parts));
}

/// The new dim is not yet in the tensor.
void replace_dim_v2(CallDraft& call) {
  call["in_dim"];
  const Dims others = draw_superset(call.draft, call.rows(), 1) - call.lead().dims();
  if (!others.empty()) call.set("out_dim", name_of(call.draft.choices.pick(others)));
}

}  // namespace

void shape_recipes(Recipes& recipes) {
  recipes["pad"] = pad;
  recipes["concat"] = concat;
  recipes["split_dims"] = split_dims;
  recipes["replace_dim_v2"] = replace_dim_v2;
}

}  // namespace dimfuzz
