// Multi-head attention.
#pragma once

#include "reference/module/layers.hpp"

namespace dimfuzz::reference {

struct HeadOptions {
  std::optional<Dim> proj;
  Dim keys;
  Dim values;
  std::int64_t count;
  bool with_bias = true;

  /// As the models have them: one dim for all.
  static HeadOptions over(const Dim& model, std::int64_t count) { return {model, model, model, count}; }
};

struct RelativeOptions {
  bool with_linear_pos = true;
  bool with_pos_bias = true;
  /// The clipping of an embedding that is learned.
  std::optional<std::int64_t> learned;
  bool per_head = true;
};

/// The self attention class of this name.
SequenceLayer self_attention(std::string_view name, const Weights& weights, const Dim& in,
                             const HeadOptions& options, const RelativeOptions& relative = {});

/// Sequences that are attended to.
struct Encoded {
  Tensor frames;
  Dim axis;
};

using CrossAttention = std::function<Tensor(const Tensor& x, const Encoded& encoder)>;
CrossAttention cross_attention(const Weights& weights, const Dim& encoder_dim, const Dim& in,
                               const HeadOptions& options);

}  // namespace dimfuzz::reference
