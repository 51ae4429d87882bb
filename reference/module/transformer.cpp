#include <fmt/ranges.h>

#include "reference/module/blocks.hpp"
#include "reference/module/sharpen.hpp"

namespace dimfuzz::reference {
namespace {

/// From the source to the first layer.
struct Front {
  std::optional<Embedding> embed;
  Number scale;
  SequenceLayer add_positions;
  Layer project = std::identity();

  Tensor operator()(const Tensor& source, const Dim& time) const {
    return project(add_positions(times(embed ? (*embed)(source) : source, scale), time));
  }
};

Front front_of(const Call& call, const Weights& weights, const Dim& model, bool has_embedding,
               const Number& scale) {
  const Dim& vocab = call.dim("vocab_dim");
  const Dim features = call.optional_dim("embed_dim").value_or(model);
  require(vocab != model && vocab != features, "dim {} is both labels and features", vocab);
  require(has_embedding || !call.has("embed_dim"), "'embed_dim' needs an input embedding");
  Front front{.scale = scale, .add_positions = positional_encoding(call, features)};
  if (has_embedding) front.embed = embedding(weights / "input_embedding", vocab, features);
  if (call.has("embed_dim"))
    front.project = linear(weights / "input_embedding_proj", features, model, /*with_bias=*/false);
  return front;
}

/// A module that takes what this front does.
Module module_behind(const Front& front, const Dim& model) {
  if (front.embed) return {.labels = front.embed->vocab, .time_parameter = "spatial_dim"};
  return {.features = {model}, .time_parameter = "spatial_dim"};
}

struct Block {
  SequenceLayer self_att;
  Layer cross_att_norm;
  CrossAttention cross_att;
  Layer ff;
};

FeedForwardOptions feed_forward_defaults(const Call& call) {
  const bool is_gated = call.text("ff") == "FeedForwardGated";
  return {.is_gated = is_gated, .activation = is_gated ? "swish" : "relu"};
}

std::vector<Block> blocks_of(const Call& call, const Weights& weights, const Dim& model,
                             const FeedForwardOptions& ff, const std::optional<Dim>& encoder_dim) {
  const HeadOptions heads = HeadOptions::over(model, call.integer("num_heads"));
  std::vector<Block> blocks;
  for (const Weights& layer : weights_by_layer(call, weights)) {
    const auto norm = [&](std::string_view name) {
      return norm_named(call.text("norm"), layer / name, model);
    };
    Block& block = blocks.emplace_back();
    const Layer self_att_norm = norm("self_att_layer_norm");
    block.self_att =
        residual(self_att_norm, self_attention(call.text("self_att"), layer / "self_att", model, heads));
    if (encoder_dim) {
      block.cross_att_norm = norm("cross_att_layer_norm");
      block.cross_att = cross_attention(layer / "cross_att", *encoder_dim, model, heads);
    }
    const Layer ff_norm = norm("ff_layer_norm");
    block.ff = residual(ff_norm, feed_forward(layer / "ff", model, ff));
  }
  return blocks;
}

Linear logits_of(const Call& call, const Weights& weights, const Front& front, const Dim& model) {
  const bool can_share = front.embed && front.embed->out == model;
  const bool with_bias = call.flag("logits_with_bias");
  if (!call.flag("share_embedding", /*if_none=*/can_share))
    return linear(weights / "logits", model, call.dim("vocab_dim"), with_bias);
  if (!front.embed || !can_share || with_bias)
    throw Invalid("'share_embedding' needs an embedding over the model dim, and logits without bias");
  return front.embed->transposed();
}

void require_within_batch(const Encoded& encoder, const Dim& encoder_dim, const Dims& batch) {
  const Dims rows = encoder.frames.dims() - Dims{encoder.axis, encoder_dim};
  require(contains_all(batch, rows), "the encoder is over {} and the source only over {}", rows, batch);
}

}  // namespace

Module transformer_encoder(const Call& call, const Weights& weights) {
  const Dim model = size_argument(call, "model_dim");
  const bool has_embedding = call.has("input_embedding");
  const Front front =
      front_of(call, weights, model, has_embedding, has_embedding ? input_scale(call, model, true) : real(1));
  const std::vector<Block> blocks =
      blocks_of(call, weights, model, feed_forward_defaults(call), std::nullopt);
  const Layer final_norm = norm_named(call.text("norm"), weights / "final_layer_norm", model);

  Module module = module_behind(front, model);
  module.forward = [=](const Tensor& source, Context& context) {
    Tensor x = front(source, context.time);
    for (const Block& block : blocks) x = block.ff(block.self_att(x, context.time));
    return Results{without_feature_dim(sharpened(final_norm, x))};
  };
  return module;
}

Module transformer_decoder(const Call& call, const Weights& weights) {
  const Dim model = size_argument(call, "model_dim");
  const std::optional<Dim> encoder_dim = call.optional_dim("encoder_dim");
  const bool has_embedding = call.flag("input_embedding");
  const Front front = front_of(call, weights, model, has_embedding,
                               input_scale(call, model, has_embedding || call.has("pos_enc")));
  const std::vector<Block> blocks =
      blocks_of(call, weights, model, as_given(call, feed_forward_defaults(call)), encoder_dim);
  const Layer final_norm = norm_named(call.text("norm"), weights / "final_layer_norm", model);
  const Linear logits = logits_of(call, weights, front, model);

  Module module = module_behind(front, model);
  module.state = Module::State::required;
  module.encoder_dim = encoder_dim;
  module.takes_output_only_last_frame = true;
  module.forward = [=](const Tensor& source, Context& context) {
    if (encoder_dim) require_within_batch(*context.encoder, *encoder_dim, context.history.batch());
    Tensor x = context.history.run(front, source);
    for (const Block& block : blocks) {
      x = context.history.run(block.self_att, x);
      if (encoder_dim) x = plus(x, block.cross_att(sharpened(block.cross_att_norm, x), *context.encoder));
      x = block.ff(x);
    }
    return Results{without_feature_dim(sharpened([&](const Tensor& y) { return logits(final_norm(y)); }, x))};
  };
  return module;
}

}  // namespace dimfuzz::reference
