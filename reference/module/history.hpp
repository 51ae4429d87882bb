// The state of a causal module.
#pragma once

#include "reference/module/layers.hpp"

namespace dimfuzz::reference {

/// Holds the frames that each of a module's sequence layers has seen, and nothing computed from them. Going
/// on from a state *means* running the whole sequence again, so decoding in steps has no code of its own
/// here.
class History {
 public:
  explicit History(Dims batch) : batch_(std::move(batch)) {}

  [[nodiscard]] const Dims& batch() const { return batch_; }

  /// The history that further frames along `time` make, once `run` has been called for each layer in turn.
  [[nodiscard]] History extended_by(const Dim& time) const;
  /// What the layer gives for the frames `x`, which follow those that it has seen.
  Tensor run(const SequenceLayer& layer, const Tensor& x);

 private:
  Dims batch_;
  Dim earlier_{0};
  Dim latest_{0};
  Dim all_{0};
  /// By layer, over `earlier_` and over `all_`.
  std::vector<Tensor> earlier_frames_;
  std::vector<Tensor> all_frames_;
};

}  // namespace dimfuzz::reference
