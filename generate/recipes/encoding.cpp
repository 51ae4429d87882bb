#include "generate/call.hpp"

namespace dimfuzz {
namespace {

/// The features are static and even.
void encoding(CallDraft& call) {
  call.set("feat_dim", name_of(draw_twin(call.draft, reference::Dim(call.draft.choices.pick({4, 6, 4, 2})))));
}

}  // namespace

void encoding_recipes(Recipes& recipes) {
  recipes["sinusoidal_positional_encoding"] = encoding;
  recipes["relative_positional_encoding"] = encoding;
}

}  // namespace dimfuzz
