#include <algorithm>

#include "generate/call.hpp"
#include "generate/recipes/lengths.hpp"
#include "generate/recipes/shape_inputs.hpp"
#include "reference/ops/structure.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The rows of a search state, such as a batch and a beam.
Dims draw_rows(Draft& draft) {
  Dims rows = with_rows(draw_superset(draft, {}, draft.choices.pick({1, 2, 1})));
  require(!rows.empty() && volume(rows) <= 16, "the state would be large");
  return rows;
}

/// Mostly all of them.
Dims draw_most(Draft& draft, const Dims& rows) {
  return draft.choices.happens(odds.sometimes) ? draw_subset(draft, rows) : rows;
}

Term nested_at_random(Choices& choices, Term::List leaves) {
  if (leaves.size() == 1 && choices.happens(odds.evenly)) return leaves.front();
  if (leaves.size() > 2 && choices.happens(odds.often)) {
    const Term::List inner(leaves.end() - 2, leaves.end());
    leaves.pop_back();
    leaves.back() = {inner};
  }
  return {leaves};
}

/// Tensors over the rows and up to `most_histories` sequence dims, those dims, and now and then None.
Term draw_state(Draft& draft, const Dims& rows, std::int64_t most_histories = 2,
                std::optional<DType> dtype = std::nullopt) {
  Choices& choices = draft.choices;
  Term::List leaves;
  Dims histories;
  for (std::int64_t count = std::min<std::int64_t>(most_histories, choices.pick({1, 1, 0, 2})); count > 0;
       --count) {
    histories.push_back(draw_lengths(draft, draft.uses(Trait::nested) ? rows | histories : rows));
    if (!draft.uses(Trait::partial, odds.seldom)) leaves.push_back(name_of(histories.back()));
  }
  for (std::int64_t count = choices.between(1, 2); count > 0; --count) {
    Dims dims = with_rows(draw_most(draft, rows) | draw_most(draft, histories));
    if (choices.happens(odds.sometimes)) dims = draw_superset(draft, dims, 1);
    leaves.push_back(draw_tensor_over(draft, dims, dtype.value_or(draw_dtype(draft, DTypes::any))).name);
  }
  if (choices.happens(odds.sometimes)) leaves.emplace_back();
  if (choices.happens(odds.rarely)) leaves.push_back(choices.pick(leaves));
  return nested_at_random(choices, choices.shuffled(leaves));
}

/// A state like `state` with other values, in which most listed dims have other sizes.
Term draw_counterpart(CallDraft& call, Term state, const Dims& rows) {
  Draft& draft = call.draft;
  Replacements others;
  const auto replaced = [&](Dims dims) {
    for (Dim& dim : dims) dim = others[dim];
    return dims;
  };
  for (const Dim& dim : nesting_order(listed_dims(leaves_of(call.values(), state)))) {
    const Dims hosts = replaced(dim.dependencies());
    if (hosts != dim.dependencies() || !draft.choices.happens(odds.sometimes))
      others.add(dim, draw_lengths(draft, with_rows(hosts.empty() ? rows : hosts)));
  }
  for_each_term(state, [&](Term& leaf) {
    if (call.values().is_dim(leaf)) {
      leaf = name_of(others[call.values().dim(leaf)]);
    } else if (call.values().is_tensor(leaf)) {
      const Type type = call.values().tensor(leaf).type();
      leaf = draw_tensor_over(draft, with_rows(replaced(type.dims)), type.dtype).name;
    }
  });
  return state;
}

void mask_nested(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims rows = draw_rows(draft);
  call.set("mask", draw_tensor_over(draft, draw_most(draft, rows), DType::boolean).name);
  if (!draft.choices.happens(odds.often)) {
    call.set("s", draw_state(draft, rows));
    return call.set("mask_value",
                    draft.choices.happens(odds.rarely) ? Term{} : draw_counterpart(call, call["s"], rows));
  }
  const DType dtype = draw_dtype(draft, DTypes::any);
  call.set("s", draw_state(draft, rows, 0, dtype));
  call.set("mask_value", draft.choices.happens(odds.often)
                             ? draw_tensor_over(draft, draw_subset(draft, rows), dtype).name
                             : draw_number(draft, dtype));
}

void where_nested(CallDraft& call) {
  const Dims rows = draw_rows(call.draft);
  call.set("condition", draw_tensor_over(call.draft, draw_most(call.draft, rows), DType::boolean).name);
  call.set("x", draw_state(call.draft, rows));
  call.set("y", draw_counterpart(call, call["x"], rows));
}

/// A parameter has static dims, and the value mostly all of those that are written.
void assign(CallDraft& call) {
  Draft& draft = call.draft;
  Dims dims;
  for (std::int64_t rank = draft.choices.pick({2, 1, 3, 0}); rank > 0; --rank)
    dims.push_back(draw_static_dim(draft, draft.choices.between(1, 3), dims));
  const DType dtype = draw_dtype(draft, DTypes::numeric);
  call.set_main_operand("target", draw_tensor_over(draft, dims, dtype));
  if (call.schema().find("key") != nullptr) {
    const Dim axis = call.take_axis();
    call.set("axis", name_of(axis));
    call.set("key", {draft.choices.below(axis.largest())});
  }
  call.set(
      "value",
      draw_tensor_over(
          draft, draft.choices.happens(odds.often) ? draw_subset(draft, call.rows()) : call.rows(), dtype)
          .name);
}

/// The indices are over the other rows, and over a new dim, the gathered one, or neither.
void gather_nested(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims rows = draw_rows(draft);
  const Dim axis = nesting_order(rows).back();
  Dims dims = draw_most(draft, rows - Dims{axis}) | axis.dependencies();
  if (draft.choices.happens(odds.sometimes)) {
    dims.push_back(axis);
  } else if (!draft.choices.happens(odds.sometimes)) {
    dims = draw_superset(draft, dims, 1);
  }
  const auto index = [&](const Point& at, Choices& choices) {
    return choices.below(std::max<std::int64_t>(axis.size(at), 1));
  };
  call.set("indices", draw_ints(draft, {dims, index, axis, /*are_indices=*/true}).name);
  call.set("s", draw_state(draft, rows));
}

/// Sets `mask` and `dims`, and returns a selection of a new state by them.
Step draw_selection(CallDraft& call, const Dims& rows) {
  Draft& draft = call.draft;
  const Dims dims =
      draft.choices.happens(odds.sometimes) ? Dims{nesting_order(rows).back()} : draft.choices.shuffled(rows);
  call.set("dims", names_of(dims));
  call.set("mask", draw_tensor_over(draft, draft.choices.happens(odds.sometimes) ? with_rows(dims) : rows,
                                    DType::boolean)
                       .name);
  return {.op = "masked_select_nested",
          .arguments{{"s", draw_state(draft, rows)}, {"mask", call["mask"]}, {"dims", call["dims"]}}};
}

struct Selected {
  Term state;
  Term packed;
  Term dim_map;
};

Selected add_selection(Draft& draft, const Step& selection) {
  draft.add(selection);
  Term state = selection["s"];
  std::size_t place = 0;
  for_each_term(state, [&](Term& leaf) {
    if (!leaf.is<Term::List>()) leaf = draft.result(place++);
  });
  return {state, draft.result(place), draft.result(place + 1)};
}

/// Now and then goes on from a selection of the same state.
void masked_select_nested(CallDraft& call) {
  const Step selection = draw_selection(call, draw_rows(call.draft));
  call.set("s", selection["s"]);
  call.omit("dim_map");
  if (!call.draft.choices.happens(odds.occasionally)) return;
  const Selected earlier = add_selection(call.draft, selection);
  call.set("out_dim", earlier.packed);
  call.set("dim_map", earlier.dim_map);
}

/// The selected rows come back as they were or changed, over their own state or another.
void masked_scatter_nested(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims rows = draw_rows(draft);
  const Step selection = draw_selection(call, rows);
  const Selected selected = add_selection(draft, selection);
  const Dims packed_rows = with_rows({call.values().dim(selected.packed)});
  call.set("s", draft.choices.happens(odds.evenly) ? draw_counterpart(call, selected.state, packed_rows)
                                                   : selected.state);
  call.set("backup", draft.choices.happens(odds.evenly) ? draw_counterpart(call, selection["s"], rows)
                                                        : selection["s"]);
  call.set("in_dim", selected.packed);
  call.set("masked_select_dim_map", selected.dim_map);
}

/// The state has the other dims of the input, and now and then more.
void scan(CallDraft& call) {
  Draft& draft = call.draft;
  call.require_dtypes(schema_of(call["body"].as<std::string>())["a"].dtypes);
  const Dim time = call.take_axis();
  call.set("xs", call.main_operand().name);
  call.set("spatial_dim", name_of(time));
  const Dims dims =
      draw_superset(draft, call.rows() | time.dependencies(), draft.choices.happens(odds.sometimes) ? 1 : 0);
  call.set("initial", draw_tensor_over(draft, dims, call.main_operand().value.dtype()).name);
}

}  // namespace

void state_recipes(Recipes& recipes) {
  recipes["mask_nested"] = mask_nested;
  recipes["gather_nested"] = gather_nested;
  recipes["masked_select_nested"] = masked_select_nested;
  recipes["masked_scatter_nested"] = masked_scatter_nested;
  recipes["where_nested"] = where_nested;
  recipes["assign"] = recipes["assign_add"] = recipes["assign_key"] = assign;
  recipes["scan"] = scan;
  control_flow_recipes(recipes);
}

}  // namespace dimfuzz
