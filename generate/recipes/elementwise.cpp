#include "generate/call.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// Half floats meet other dtypes, as the results of autocast do.
void mix_dtypes(CallDraft& call) {
  Draft& draft = call.draft;
  if (!draft.uses(Trait::half, odds.often) || !call["a"].is<Name>()) return;
  const Tensor a = call.values().tensor("a");
  if (!is_float(a.dtype())) return;
  const Dims dims =
      draft.choices.happens(odds.operand_with_fewer_dims) ? draw_subset(draft, a.dims()) : a.dims();
  const DTypes dtypes = draft.choices.happens(odds.sometimes) ? DTypes::numeric : DTypes::floating;
  call.set("b", draw_tensor_over(draft, dims, draw_dtype(draft, dtypes)).name);
}

/// `dim_order` mostly lists the dims of the result, but may lack some and have others.
void by_kind(CallDraft& call) {
  const auto kind = call["kind"].as<std::string>();
  if (kind.starts_with("logical")) call.require_dtypes(DTypes::boolean);
  if (kind == "logaddexp") call.require_dtypes(DTypes::floating);
  mix_dtypes(call);
  Dims dims;
  for (const char* operand : {"a", "b"}) {
    if (call[operand].is<Name>()) dims = dims | call.values().tensor(operand).dims();
  }
  call.omit("dim_order");
  Draft& draft = call.draft;
  if (!draft.uses(Trait::order)) return;
  if (draft.choices.happens(odds.sometimes)) dims = draft.choices.some_of(draw_superset(draft, dims, 1));
  call.set("dim_order", names_of(draft.choices.shuffled(dims)));
}

/// Two numbers as bounds are in order.
void clip_by_value(CallDraft& call) {
  call["x"];
  const Term low = call["clip_value_min"];
  const Term high = call["clip_value_max"];
  if (!low.is_number() || !high.is_number()) return;
  if (Number::of_term(DType::float64, low).real() <= Number::of_term(DType::float64, high).real()) return;
  call.set("clip_value_min", high);
  call.set("clip_value_max", low);
}

}  // namespace

void elementwise_recipes(Recipes& recipes) {
  for (const char* op : {"combine", "compare", "combine_bc", "compare_bc"}) recipes[op] = by_kind;
  for (const char* op : {"add", "sub", "mul", "maximum", "minimum", "less", "equal"})
    recipes[op] = mix_dtypes;
  recipes["clip_by_value"] = clip_by_value;
}

}  // namespace dimfuzz
