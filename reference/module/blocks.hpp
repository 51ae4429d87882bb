// What Transformers and Conformers share.
#pragma once

#include "reference/module/module.hpp"

namespace dimfuzz::reference {

/// `x + factor * layer(norm(x))`.
Layer residual(const Layer& norm, const Layer& layer, double factor = 1);
SequenceLayer residual(const Layer& norm, const SequenceLayer& layer);

struct FeedForwardOptions {
  bool is_gated = false;
  std::optional<Dim> hidden;
  std::string activation;
};
/// With the `ff_dim` and `ff_activation` of a constructor that takes them.
FeedForwardOptions as_given(const Call& call, FeedForwardOptions defaults);
Layer feed_forward(const Weights& weights, const Dim& model, const FeedForwardOptions& options);

/// Adds the `pos_enc` of a constructor, if it has one.
SequenceLayer positional_encoding(const Call& call, const Dim& features);
/// The `input_embedding_scale` of a constructor. Its default is 1 or the root of the model's size.
Number input_scale(const Call& call, const Dim& model, bool is_root_by_default);

/// For each of a constructor's `num_layers`.
std::vector<Weights> weights_by_layer(const Call& call, const Weights& weights);

}  // namespace dimfuzz::reference
