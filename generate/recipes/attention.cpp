#include "generate/recipes/sequences.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The query's own dims: a position beside the keys', the keys' own, or a few that have no bearing on them.
Dims draw_query_dims(CallDraft& call, const Dims& batch, const Dim& axis, const Dims& taken) {
  Draft& draft = call.draft;
  call.omit("causal_query_spatial_dim");
  if (draft.choices.happens(odds.often)) {
    const Dim causal = draft.choices.happens(odds.evenly) ? axis : copy_of(draft, axis);
    call.set("causal_query_spatial_dim", name_of(causal));
    return {causal};
  }
  if (draft.choices.happens(odds.sometimes)) return {axis};
  Dims dims;
  for (std::int64_t count = draft.choices.pick({1, 1, 1, 0, 2}); count > 0; --count)
    dims.push_back(draw_time(draft, batch, taken | dims));
  return dims;
}

void dot_attention(CallDraft& call) {
  Draft& draft = call.draft;
  Choices& choices = draft.choices;
  const Dims batch = draw_batch(draft);
  const Dim key_dim = draw_features(draft, choices.pick({2, 3, 1, 4}), batch);
  Dims features{choices.happens(odds.sometimes) ? key_dim
                                                : draw_features(draft, choices.pick({2, 1, 3}), batch)};
  if (choices.happens(odds.rarely))
    features = choices.happens(odds.evenly) ? Dims{} : features | Dims{draw_features(draft, 2, batch)};
  const Dims taken = features | Dims{key_dim};

  Dim axis = draw_time(draft, batch, taken);
  Dims queries = draw_query_dims(call, batch, axis, taken | Dims{axis});
  // Each query may have a history of its own length.
  if (!call.values().has("causal_query_spatial_dim") && draft.uses(Trait::nested, odds.sometimes))
    axis = draw_time(draft, batch | queries, taken);

  const DType dtype = draw_dtype(draft, DTypes::floating);
  const auto operand = [&](const Dims& own) {
    return draw_moderate(
               draft, (choices.happens(odds.occasionally) ? draw_subset(draft, batch) : batch) | own, dtype)
        .name;
  };
  call.set("query", operand(queries | Dims{key_dim}));
  call.set("keys", operand({axis, key_dim}));
  call.set("values", operand(features | Dims{axis}));
  call.set("key_dim", name_of(key_dim));
  call.set("axis", name_of(axis));
  maybe_set(call, "scale", choices.pick<Term>({{0.5}, {1}, {2.5}, {0.1}}));
}

}  // namespace

void attention_recipes(Recipes& recipes) { recipes["dot_attention"] = dot_attention; }

}  // namespace dimfuzz
