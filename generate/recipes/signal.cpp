#include "generate/recipes/sliding.hpp"

namespace dimfuzz {
namespace {

/// The transform is at least as long as a frame, and either out dim may be given.
void stft(CallDraft& call) {
  Draft& draft = call.draft;
  call.set("in_spatial_dim", name_of(draw_sequences(call, "x", 1).front()));
  const std::int64_t frame_length = draft.choices.pick({4, 2, 3, 4, 5, 6, 3, 1});
  call.set("frame_length", {frame_length});
  call.omit("fft_length");
  if (draft.choices.happens(odds.evenly))
    call.set("fft_length", {frame_length + draft.choices.pick({2, 1, 3, 0})});
  call["frame_step"];
  call["window_use_frame_length"];
  call.omit("out_spatial_dim");
  call.omit("out_dim");
  if (!draft.has(Habit::out_dim)) return;
  const reference::Dims outs = call.result_dims();
  if (draft.choices.happens(odds.evenly)) call.set("out_spatial_dim", name_of(draw_twin(draft, outs[0])));
  if (draft.choices.happens(odds.evenly)) call.set("out_dim", name_of(draw_twin(draft, outs[1])));
}

}  // namespace

void signal_recipes(Recipes& recipes) { recipes["stft"] = stft; }

}  // namespace dimfuzz
