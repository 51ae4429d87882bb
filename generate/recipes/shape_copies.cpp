#include "generate/recipes/sequences.hpp"
#include "generate/recipes/shape_inputs.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// From the front or from the end.
Term draw_position(Draft& draft, std::int64_t rank) {
  require(rank > 0, "there is no axis");
  return {draft.choices.between(-rank, rank - 1)};
}

auto with_positions(std::string_view one, std::string_view other) {
  return [=](CallDraft& call) {
    for (const std::string_view parameter : {one, other})
      call.set(parameter, draw_position(call.draft, std::ssize(call.rows())));
  };
}

void copy_transpose(CallDraft& call) { call.set("perm", names_of(call.draft.choices.shuffled(call.rows()))); }

void copy_with_feature_last(CallDraft& call) {
  call.set_main_operand("source", draw_with_features(call.draft, draw_dim(call.draft), DTypes::any));
}

Dims draw_wider(CallDraft& call) {
  return draw_superset(call.draft, call.rows(), call.draft.choices.below(3));
}

void copy_compatible_to_dims(CallDraft& call) { call.set("dims", names_of(draw_wider(call))); }

void copy_compatible_to(CallDraft& call) {
  call.set("data", draw_frame(call.draft, call.main_operand().value, draw_wider(call)));
}

void copy_add_dim_by_tag(CallDraft& call) {
  call.set("dim_tag", name_of(draw_dim_beside(call.draft, call.rows())));
  maybe_set(call, "axis", draw_position(call.draft, std::ssize(call.rows()) + 1));
}

void copy_squeeze_axes(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims rows = draw_superset(draft, {}, draft.choices.below(3));
  Dims axes;
  for (std::int64_t count = draft.choices.pick({1, 2, 1, 0}); count > 0; --count)
    axes.push_back(draw_static_dim(draft, 1, rows | axes));
  call.set_main_operand("source", draw_tensor_over(draft, rows | axes, draw_dtype(draft, DTypes::any)));
  call.set("axes", names_of(axes));
}

/// The list has all dims that go into the pickle, and now and then another.
void pickle(CallDraft& call) {
  Dims dims = call.rows();
  if (const std::optional<Dim>& classes = call.main_operand().value.type().sparse_dim)
    dims = dims | Dims{*classes};
  call.set("dims", names_of(with_rows(draw_superset(call.draft, dims, call.draft.choices.below(2)))));
}

void make_complex(CallDraft& call) {
  call.set("imag", draw_frame(call.draft, call.main_operand().value, call.rows()));
}

void real_as_complex(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims rows = draw_superset(draft, {}, draft.choices.below(3));
  const Dim pair = draw_static_dim(draft, 2, rows);
  call.set_main_operand("x", draw_tensor_over(draft, rows | Dims{pair}, draw_dtype(draft, DTypes::floating)));
  call.set("pair_dim", name_of(pair));
}

}  // namespace

void copy_recipes(Recipes& recipes) {
  recipes["copy_transpose"] = copy_transpose;
  recipes["copy_move_axis"] = with_positions("old_axis", "new_axis");
  recipes["copy_swap_axes"] = with_positions("axis1", "axis2");
  recipes["copy_with_feature_last"] = copy_with_feature_last;
  recipes["copy_compatible_to_dims"] = copy_compatible_to_dims;
  recipes["copy_compatible_to"] = copy_compatible_to;
  recipes["copy_add_dim_by_tag"] = copy_add_dim_by_tag;
  recipes["copy_squeeze_axes"] = copy_squeeze_axes;
  recipes["pickle"] = pickle;
  recipes["make_complex"] = make_complex;
  recipes["real_as_complex"] = real_as_complex;
}

}  // namespace dimfuzz
