#include <algorithm>

#include "generate/recipes/shape_inputs.hpp"
#include "reference/ops/dims.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

Term draw_amount(CallDraft& call) {
  Draft& draft = call.draft;
  if (!draft.choices.happens(odds.often)) return {draft.choices.pick({1, 0, 0, 2})};
  if (draft.choices.happens(odds.often)) return name_of(copy_of(draft, Dim(draft.choices.below(3))));
  const Operand sizes = draw_sizes(draft, draw_subset(draft, call.rows()));
  return draft.choices.happens(odds.evenly) ? sizes.name : name_of(copy_of(draft, Dim(sizes.value)));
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
  Term::List sources{{Term::List{call.main_operand().name, name_of(first)}}};
  for (std::int64_t more = draft.choices.pick({1, 1, 1, 2, 0}); more > 0; --more) {
    const Dims rows = call["allow_broadcast"].as<bool>() ? draw_subset(draft, call.rows()) : call.rows();
    const Dims others = draw_superset(draft, call.rows(), 1) - call.rows();
    const Dim axis = others.size() == 1 ? others.front() : first;
    const Operand source = draw_tensor_over(draft, rows | Dims{axis}, call.main_operand().value.dtype());
    sources.push_back({Term::List{source.name, name_of(axis)}});
  }
  call.set("sources", {draft.choices.shuffled(sources)});
}

/// Each source has a feature dim beside the dims that all share.
void concat_features(CallDraft& call) {
  Draft& draft = call.draft;
  const DType dtype = draw_dtype(draft, DTypes::any);
  const Dims rows = draw_superset(draft, {}, draft.choices.below(3));
  const bool broadcasts = call["allow_broadcast"].as<bool>();
  Term::List sources(draft.choices.pick({2, 2, 2, 3, 1}));
  for (Term& source : sources) {
    const Dim feature = draw_dim_beside(draft, rows);
    source = draw_with_feature_dim(draft, broadcasts ? draw_subset(draft, rows) : rows, feature, dtype);
  }
  call.set("sources", {sources});
  call.add();
  // The op does not return its dim, and later steps can only use one that has a name.
  if (draft.may_call("feature_dim_of"))
    draft.add({.op = "feature_dim_of", .arguments{{"x", draft.result()}}});
}

/// As many chunks of a fixed size as cover each sequence.
void split_into_chunks(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = call.take_axis();
  const std::int64_t size = draft.choices.pick({2, 3, 2, 1});
  const Dim chunks =
      copy_of(draft, derive({axis}, [&](const Point& row) { return (axis.size(row) + size - 1) / size; }));
  call.set("axis", name_of(axis));
  call.set("dims",
           names_of({chunks, draw_static_dim(draft, size, call.main_operand().dims() | Dims{chunks})}));
}

/// The axis is as long as the product of its parts.
void split_dims(CallDraft& call) {
  Draft& draft = call.draft;
  if (draft.choices.happens(odds.often)) return split_into_chunks(call);
  const Dims all = draw_superset(draft, {}, draft.choices.between(1, 4));
  Dims parts = draft.choices.some_of(all);
  if (parts.empty()) parts = all;
  const Dims rows = all - parts;
  const Dim product = product_of(parts);
  const bool is_exact = product.largest() == volume(parts) && contains_all(rows, product.dependencies());
  const Dim axis = draw_twin(draft, is_exact ? product : Dim(volume(parts)));
  call.set_main_operand("source", draw_tensor_over(draft, rows | Dims{axis}, draw_dtype(draft, DTypes::any)));
  call.set("axis", name_of(axis));
  call.set("dims", names_of(parts));
}

/// A dim that is not among `taken` and has this largest size.
Dim draw_dim_up_to(Draft& draft, std::int64_t largest, const Dims& taken) {
  Dims known = draft.dims() - taken;
  std::erase_if(known, [&](const Dim& dim) { return dim.largest() != largest; });
  return known.empty() || draft.choices.happens(odds.often) ? draw_static_dim(draft, largest, taken)
                                                            : draft.choices.pick(known);
}

/// The out dims factor the in dims in another way, or are those in another order.
void reshape(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims in = call.take_axes();
  call.set("in_dims", names_of(in));
  if (draft.choices.happens(odds.occasionally))
    return call.set("out_dims", names_of(draft.choices.shuffled(in)));
  Dims out;
  std::int64_t rest = volume(in);
  for (std::int64_t more = draft.choices.pick({1, 0, 1, 2}); more > 0; --more) {
    std::int64_t factor = draft.choices.between(1, 6);
    while (rest % factor != 0) --factor;
    out.push_back(draw_dim_up_to(draft, factor, call.rows() | out));
    rest /= factor;
  }
  if (rest != 1 || draft.choices.happens(odds.evenly))
    out.push_back(draw_dim_up_to(draft, rest, call.rows() | out));
  call.set("out_dims", names_of(draft.choices.shuffled(out)));
}

/// Sets `axis` to a static dim of the main operand, of this size unless it `may_differ`. A main operand
/// without one is replaced.
Dim take_static_axis(CallDraft& call, std::int64_t size, bool may_differ) {
  Draft& draft = call.draft;
  Dims fitting = call.main_operand().dims();
  std::erase_if(fitting,
                [&](const Dim& dim) { return !dim.is_static() || (dim.largest() != size && !may_differ); });
  if (fitting.empty()) {
    const Dims rows = draw_subset(draft, call.main_operand().dims());
    fitting = {draw_static_dim(draft, size, rows)};
    call.set_main_operand("source",
                          draw_tensor_over(draft, rows | fitting, call.main_operand().value.dtype()));
  }
  const Dim axis = draft.choices.pick(fitting);
  call.set("axis", name_of(axis));
  return axis;
}

/// The pieces add up to the axis. Some are empty, and some are the same dim.
void split(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = take_static_axis(call, draft.choices.between(2, 6), /*may_differ=*/true);
  const Dims rows = call.main_operand().dims() - Dims{axis};
  Dims pieces;
  std::int64_t rest = axis.largest();
  for (std::int64_t more = draft.choices.pick({1, 1, 2, 2, 0}); more > 0; --more) {
    const std::int64_t least = draft.has(Trait::empty) || rest < 2 ? 0 : 1;
    pieces.push_back(draw_static_dim(draft, draft.choices.between(least, rest - least), rows));
    rest -= pieces.back().largest();
  }
  pieces.push_back(draw_static_dim(draft, rest, rows));
  call.set("out_dims", names_of(draft.choices.shuffled(pieces)));
}

void unstack(CallDraft& call) {
  const Dim axis = take_static_axis(call, call.draft.choices.between(1, 3), /*may_differ=*/true);
  require(axis.largest() <= 8, "the results are many");
}

void squeeze(CallDraft& call) { take_static_axis(call, 1, /*may_differ=*/false); }

/// The sources have the same dims, maybe none.
void stack(CallDraft& call) {
  Draft& draft = call.draft;
  const Operand first = draw_tensor(draft, DTypes::any, 0);
  Term::List sources{first.name};
  for (std::int64_t more = draft.choices.pick({1, 1, 2, 0}); more > 0; --more) {
    sources.push_back(draw_tensor_over(draft, first.dims(), first.value.dtype()).name);
  }
  call.set("sources", {draft.choices.shuffled(sources)});
}

void expand_dim(CallDraft& call) {
  call.set_main_operand("source", draw_tensor(call.draft, DTypes::any, 0));
  call.set("dim", name_of(draw_dim_beside(call.draft, call.rows())));
}

void expand_dims(CallDraft& call) {
  Draft& draft = call.draft;
  call.set_main_operand("source", draw_tensor(draft, DTypes::any, 0));
  call.set("dims",
           names_of(draw_superset(draft, call.rows(), draft.choices.pick({2, 1, 2, 0})) - call.rows()));
}

/// The new dim is not yet in the tensor.
void replace_dim_v2(CallDraft& call) {
  call["in_dim"];
  const Dims others = draw_superset(call.draft, call.rows(), 1) - call.main_operand().dims();
  if (!others.empty()) call.set("out_dim", name_of(call.draft.choices.pick(others)));
}

}  // namespace

void shape_recipes(Recipes& recipes) {
  recipes["pad"] = pad;
  recipes["concat"] = concat;
  recipes["concat_features"] = concat_features;
  recipes["split_dims"] = split_dims;
  recipes["reshape"] = reshape;
  recipes["split"] = split;
  recipes["stack"] = stack;
  recipes["unstack"] = unstack;
  recipes["squeeze"] = squeeze;
  recipes["expand_dim"] = expand_dim;
  recipes["expand_dims"] = expand_dims;
  recipes["replace_dim_v2"] = replace_dim_v2;
  copy_recipes(recipes);
}

}  // namespace dimfuzz
