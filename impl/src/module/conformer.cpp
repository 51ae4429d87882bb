#include <cmath>

#include "dimtag/activation.hpp"
#include "dimtag/conv.hpp"
#include "dimtag/elementwise.hpp"
#include "dimtag/encoding.hpp"
#include "dimtag/module/conformer.hpp"
#include "dimtag/shape.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "module/parts.hpp"

namespace dimtag {
namespace {

/// A convolution with "same" padding. `filter` is over the out channels, the in channels and the taps.
TensorAndDims convolve(const Tensor& source, const Dim& in_dim, const Dims& spatial, const Tensor& filter,
                       const Tensor& bias, std::int64_t stride) {
  const Dims& dims = filter.dims();
  return conv(
      source,
      {.in_dim = in_dim,
       .out_dim = dims[0],
       .in_spatial_dims = spatial,
       .filter = filter,
       .filter_size = Dims(dims.begin() + 2, dims.end()),
       .bias = bias},
      {.padding = NamedPadding::same, .strides = stride, .groups = in_dim.max_size() / dims[1].max_size()});
}

Dim subsampled_features(const Dim& in_dim, const std::vector<SubsampleLayer>& layers) {
  if (layers.empty()) fail("subsampling {} needs a layer", describe(in_dim));
  std::int64_t places = width_of(in_dim);
  for (const SubsampleLayer& layer : layers) {
    places = ((places - 1) / require_positive(layer.stride, "a stride")) + 1;
  }
  return Dim(places * width_of(layers.back().channels), {.name = "subsampled"});
}

FeedForward feed_forward(const Dim& model_dim, FeedForwardOptions options) {
  if (!options.activation) options.activation = silu;
  return FeedForward(model_dim, options);
}

}  // namespace

ConformerConvSubsample::ConformerConvSubsample(Dim in_dim, const std::vector<SubsampleLayer>& layers)
    : in_dim_(std::move(in_dim)), out_dim_(subsampled_features(in_dim_, layers)) {
  Dim in_channels(1, {.name = "channels"});
  layers_.reserve(layers.size());
  for (const auto& [channels, filter_size, stride] : layers) {
    const std::string prefix = fmt::format("conv_layers.{}.", layers_.size());
    const Dim out_channels = as_dim(channels, "channels");
    const Dims dims{out_channels, in_channels, as_dim(filter_size, "taps"), as_dim(filter_size, "taps")};
    layers_.push_back({.filter = {add_parameter(prefix + "filter", glorot(shape_of(dims))), dims},
                       .bias = {add_parameter(prefix + "bias", filled({out_channels}, 0)), {out_channels}},
                       .stride = stride});
    in_channels = out_channels;
  }
}

TensorAndDim ConformerConvSubsample::operator()(const Tensor& source, const Dim& in_spatial_dim) const {
  require_source(source, {in_dim_});
  batch_dims_of(source, in_spatial_dim, {in_dim_});
  Dim channels = layers_.front().filter.dims()[1];
  Tensor x(source.raw().unsqueeze(-1), chained(source.dims(), {channels}));
  Dims spatial{in_spatial_dim, in_dim_};
  for (const auto& [filter, bias, stride] : layers_) {
    const TensorAndDims convolved = convolve(x, channels, spatial, filter, bias, stride);
    x = relu(convolved.tensor);
    spatial = convolved.dims;
    channels = bias.dims().front();
  }
  return {merge_dims(x, {.dims = {spatial[1], channels}, .out_dim = out_dim_}).tensor, spatial[0]};
}

ConformerConvBlock::ConformerConvBlock(const Dim& model_dim, std::int64_t kernel_size, NormKind norm)
    : positionwise_conv1_(add_module("positionwise_conv1", Linear(model_dim, model_dim * 2))),
      filter_(add_parameter("depthwise_conv.filter", glorot({width_of(model_dim), 1, width_of(kernel_size)})),
              {model_dim, Dim(1, {.name = "channels"}), Dim(kernel_size, {.name = "taps"})}),
      bias_(add_parameter("depthwise_conv.bias", filled({model_dim}, 0)), {model_dim}),
      norm_(add_module("norm", Norm(norm, model_dim))),
      positionwise_conv2_(add_module("positionwise_conv2", Linear(model_dim, model_dim))) {}

Tensor ConformerConvBlock::operator()(const Tensor& source, const Dim& spatial_dim) const {
  const Dim& model_dim = positionwise_conv1_.in_dim();
  batch_dims_of(source, spatial_dim, {model_dim});
  const Tensor gated =
      gating(positionwise_conv1_(source), {.axis = positionwise_conv1_.out_dim(), .out_dim = model_dim})
          .tensor;
  const Tensor convolved = convolve(gated, model_dim, {spatial_dim}, filter_, bias_, 1).tensor;
  return positionwise_conv2_(silu(norm_(convolved)));
}

ConformerEncoder::Layer::Layer(const Dim& model_dim, const ConformerOptions& options)
    : ffn1_layer_norm_(add_module("ffn1_layer_norm", LayerNorm({model_dim}))),
      ffn1_(add_module("ffn1", feed_forward(model_dim, options.ff))),
      self_att_layer_norm_(add_module("self_att_layer_norm", LayerNorm({model_dim}))),
      self_att_(add_module("self_att", SelfAttention(model_dim, attention_over(model_dim, options.num_heads),
                                                     options.positions))),
      conv_layer_norm_(add_module("conv_layer_norm", LayerNorm({model_dim}))),
      conv_block_(add_module("conv_block",
                             ConformerConvBlock(model_dim, options.conv_kernel_size, options.conv_norm))),
      ffn2_layer_norm_(add_module("ffn2_layer_norm", LayerNorm({model_dim}))),
      ffn2_(add_module("ffn2", feed_forward(model_dim, options.ff))),
      final_layer_norm_(add_module("final_layer_norm", LayerNorm({model_dim}))) {}

Tensor ConformerEncoder::Layer::operator()(Tensor x, const Dim& spatial_dim) const {
  x = x + (0.5 * ffn1_(ffn1_layer_norm_(x)));
  x = x + self_att_(self_att_layer_norm_(x), spatial_dim);
  x = x + conv_block_(conv_layer_norm_(x), spatial_dim);
  x = x + (0.5 * ffn2_(ffn2_layer_norm_(x)));
  return final_layer_norm_(x);
}

ConformerEncoder::ConformerEncoder(const ConformerOptions& options)
    : in_dim_(options.in_dim),
      out_dim_(as_dim(options.out_dim, "conformer")),
      input_scale_(
          options.input_embedding_scale.value_or(options.pos_enc ? std::sqrt(out_dim_.max_size()) : 1)),
      pos_enc_(options.pos_enc) {
  if (pos_enc_) require_even(out_dim_);
  if (!options.input_layer.empty()) {
    input_layer_ = add_module("input_layer", ConformerConvSubsample(in_dim_, options.input_layer));
  }
  if (const Dim& features = input_layer_ ? input_layer_->out_dim() : in_dim_; features != out_dim_) {
    input_projection_ = add_module("input_projection", Linear(features, out_dim_, {.with_bias = false}));
  }
  layers_.reserve(require_positive(options.num_layers, "the number of layers"));
  for (std::int64_t n = 0; n < options.num_layers; ++n) {
    layers_.push_back(add_module(fmt::format("layers.{}", n), Layer(out_dim_, options)));
  }
}

TensorAndDim ConformerEncoder::operator()(const Tensor& source, const Dim& in_spatial_dim) const {
  require_source(source, {in_dim_});
  batch_dims_of(source, in_spatial_dim, {in_dim_});
  auto [x, time] =
      input_layer_ ? (*input_layer_)(source, in_spatial_dim) : TensorAndDim{source, in_spatial_dim};
  if (input_projection_) x = (*input_projection_)(x);
  x = x * input_scale_;
  if (pos_enc_) x = x + sinusoidal_positional_encoding({.spatial_dim = time, .feat_dim = out_dim_});
  for (const Layer& layer : layers_) x = layer(x, time);
  return {x, time};
}

}  // namespace dimtag
