// Transformers that normalise before each block.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "dimtag/module/attention.hpp"
#include "dimtag/module/base.hpp"
#include "dimtag/module/linear.hpp"
#include "dimtag/module/norm.hpp"

namespace dimtag {

struct TransformerOptions {
  Dim vocab_dim;
  /// An int makes a new dim.
  DimOrInt model_dim;
  std::int64_t num_layers;
  std::int64_t num_heads = 8;
  FeedForwardOptions ff;
  NormKind norm = NormKind::layer;
  /// Of the self attention.
  Positions positions;
  /// Without it, the source is over `model_dim` instead of labels.
  bool input_embedding = true;
  /// Embeds into this width, which `input_embedding_proj` then maps to `model_dim`.
  std::optional<Dim> embed_dim;
  /// Defaults to sqrt(`model_dim`). Without an embedding, the encoder does not scale, and the decoder's
  /// default is 1 unless it has `pos_enc`.
  std::optional<double> input_embedding_scale;
  /// Adds the sinusoidal encoding of each frame's position to the input.
  bool pos_enc = true;
};

/// The way into the layers and out of them, which the encoder and the decoder share.
class Transformer : public Module {
 public:
  [[nodiscard]] const Dim& model_dim() const { return model_dim_; }

 protected:
  Transformer(const TransformerOptions& options, double input_scale);

  /// The first layer's input, for sequences that have had the int tensor `offset` of frames before.
  [[nodiscard]] Tensor input_of(const Tensor& source, const Dim& axis, const Tensor& offset) const;

  Dim model_dim_;
  /// Stands in for `model_dim_` inside, so that it cannot clash with a source's dims.
  Dim hidden_dim_;
  std::optional<Embedding> input_embedding_;
  Norm final_layer_norm_;

 private:
  Dim input_dim_;
  double input_scale_;
  bool pos_enc_;
  std::optional<Linear> input_embedding_proj_;
};

class TransformerEncoder : public Transformer {
 public:
  explicit TransformerEncoder(const TransformerOptions& options);

  /// The result is over `model_dim()`.
  Tensor operator()(const Tensor& source, const Dim& spatial_dim) const;

 private:
  struct Layer {
    Norm self_att_layer_norm;
    SelfAttention self_att;
    Norm ff_layer_norm;
    FeedForward ff;
  };

  std::vector<Layer> layers_;
};

struct DecoderOptions {
  /// Gives each layer a cross attention over features of this dim.
  std::optional<Dim> encoder_dim;
  /// Takes the logits from the embedding's weights. The default wherever those are over `model_dim`.
  std::optional<bool> share_embedding;
  bool logits_with_bias = false;
};

class TransformerDecoder : public Transformer {
 public:
  /// Both have one entry for each layer.
  using State = std::vector<CausalSelfAttention::State>;
  using Encoded = std::vector<KeysAndValues>;

  struct CallOptions {
    SpatialDim spatial_dim;
    State state;
    /// Needed if and only if there is an `encoder_dim`. Its batch dims are among the source's.
    Encoded encoder;
    /// Computes logits only for each sequence's last frame, and leaves `spatial_dim` out.
    bool output_only_last_frame = false;
  };

  explicit TransformerDecoder(const TransformerOptions& options, const DecoderOptions& decoder = {});

  /// The state before the first frame.
  [[nodiscard]] State initial_state(const Dims& batch_dims) const;
  /// Do this once for all steps.
  [[nodiscard]] Encoded transform_encoder(const Tensor& encoder, const Dim& axis) const;
  /// The logits over `vocab_dim`. Each sequence goes on after its own last frame in the state.
  TensorAndState<State> operator()(const Tensor& source, const CallOptions& options) const;

 private:
  struct Cross {
    Norm layer_norm;
    CrossAttention att;
  };
  struct Layer {
    Norm self_att_layer_norm;
    CausalSelfAttention self_att;
    std::optional<Cross> cross;
    Norm ff_layer_norm;
    FeedForward ff;
  };

  void require_own(const CallOptions& options) const;

  std::vector<Layer> layers_;
  std::function<Tensor(const Tensor&)> logits_;
};

}  // namespace dimtag
