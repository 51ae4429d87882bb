#include "generate/call.hpp"

namespace dimfuzz {
namespace {

/// The features are static and even.
void encoding(CallDraft& call) {
  call.set("feat_dim", name_of(draw_twin(call.draft, reference::Dim(call.draft.choices.pick({4, 6, 4, 2})))));
}

/// Now and then each sequence has an offset of its own.
void sinusoidal_positional_encoding(CallDraft& call) {
  encoding(call);
  if (!call.draft.choices.happens(odds.occasionally)) return;
  const reference::Call values = call.values();
  const reference::Dims rows =
      values.is_dim(call["spatial_dim"]) ? values.dim("spatial_dim").dependencies() : reference::Dims{};
  call.set("offset", draw_sizes(call.draft, rows.empty() ? draw_superset(call.draft, {}, 1) : rows).name);
}

}  // namespace

void encoding_recipes(Recipes& recipes) {
  recipes["sinusoidal_positional_encoding"] = sinusoidal_positional_encoding;
  recipes["sinusoidal_encoding"] = encoding;
  recipes["relative_positional_encoding"] = encoding;
}

}  // namespace dimfuzz
