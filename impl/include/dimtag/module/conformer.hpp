// The Conformer: a Transformer encoder with a convolution in each layer.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dimtag/module/attention.hpp"
#include "dimtag/module/base.hpp"
#include "dimtag/module/linear.hpp"
#include "dimtag/module/norm.hpp"

namespace dimtag {

/// One convolution over time and features, with "same" padding.
struct SubsampleLayer {
  std::int64_t channels;
  std::int64_t filter_size;
  std::int64_t stride = 1;
};

/// Convolutions, each followed by relu. Layer n has `conv_layers.n.filter` [out, in, time, feature] and
/// `conv_layers.n.bias`.
class ConformerConvSubsample : public Module {
 public:
  ConformerConvSubsample(Dim in_dim, const std::vector<SubsampleLayer>& layers);

  /// The result is over a new time dim and `out_dim()`.
  TensorAndDim operator()(const Tensor& source, const Dim& in_spatial_dim) const;

  /// The places that are left of `in_dim`, each with its channels.
  [[nodiscard]] const Dim& out_dim() const { return out_dim_; }

 private:
  struct Layer {
    Tensor filter;
    Tensor bias;
    std::int64_t stride;
  };

  Dim in_dim_;
  Dim out_dim_;
  std::vector<Layer> layers_;
};

/// A gated projection, a depthwise convolution over time, a norm, swish, and another projection.
class ConformerConvBlock : public Module {
 public:
  ConformerConvBlock(const Dim& model_dim, std::int64_t kernel_size, NormKind norm);

  Tensor operator()(const Tensor& source, const Dim& spatial_dim) const;

 private:
  Linear positionwise_conv1_;
  Tensor filter_;
  Tensor bias_;
  Norm norm_;
  Linear positionwise_conv2_;
};

struct ConformerOptions {
  Dim in_dim;
  /// An int makes a new dim.
  DimOrInt out_dim;
  std::int64_t num_layers;
  std::int64_t num_heads = 4;
  /// The layers of a `ConformerConvSubsample` in front, if any.
  std::vector<SubsampleLayer> input_layer;
  /// Defaults to sqrt(`out_dim`) with `pos_enc`, and else to 1.
  std::optional<double> input_embedding_scale;
  /// Adds the sinusoidal encoding of each frame's position to the input.
  bool pos_enc = false;
  /// The activation defaults to swish here.
  FeedForwardOptions ff;
  std::int64_t conv_kernel_size = 32;
  NormKind conv_norm = NormKind::batch;
  /// Of the self attention.
  Positions positions = RelativePositions{};
};

class ConformerEncoder : public Module {
 public:
  explicit ConformerEncoder(const ConformerOptions& options);

  /// The result is over `out_dim()` and a time dim, which is `in_spatial_dim` unless there is an input layer.
  TensorAndDim operator()(const Tensor& source, const Dim& in_spatial_dim) const;

  [[nodiscard]] const Dim& out_dim() const { return out_dim_; }

 private:
  class Layer : public Module {
   public:
    Layer(const Dim& model_dim, const ConformerOptions& options);

    Tensor operator()(Tensor x, const Dim& spatial_dim) const;

   private:
    LayerNorm ffn1_layer_norm_;
    FeedForward ffn1_;
    LayerNorm self_att_layer_norm_;
    SelfAttention self_att_;
    LayerNorm conv_layer_norm_;
    ConformerConvBlock conv_block_;
    LayerNorm ffn2_layer_norm_;
    FeedForward ffn2_;
    LayerNorm final_layer_norm_;
  };

  Dim in_dim_;
  Dim out_dim_;
  double input_scale_;
  bool pos_enc_;
  std::optional<ConformerConvSubsample> input_layer_;
  std::optional<Linear> input_projection_;
  std::vector<Layer> layers_;
};

}  // namespace dimtag
