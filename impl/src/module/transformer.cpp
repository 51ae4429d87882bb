#include <cmath>

#include "dimtag/elementwise.hpp"
#include "dimtag/encoding.hpp"
#include "dimtag/module/transformer.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "module/parts.hpp"

namespace dimtag {
namespace {

/// Lifts the input to about the size of the positional encoding.
double input_scale(const TransformerOptions& options) {
  return options.input_embedding_scale.value_or(std::sqrt(width_of(options.model_dim)));
}

double decoder_input_scale(const TransformerOptions& options) {
  const bool is_bare = !options.input_embedding && !options.pos_enc;
  return is_bare ? options.input_embedding_scale.value_or(1) : input_scale(options);
}

/// The sinusoidal encoding of any positions.
Tensor encoding_of(const Ints& positions, const Dim& feat_dim) {
  const Dim all(positions.largest().value() + 1, {.name = "position"});
  return take(sinusoidal_positional_encoding({.spatial_dim = all, .feat_dim = feat_dim}), all, positions);
}

}  // namespace

Transformer::Transformer(const TransformerOptions& options, double input_scale)
    : model_dim_(as_dim(options.model_dim, "model")),
      hidden_dim_(model_dim_.max_size(), {.name = model_dim_.name()}),
      final_layer_norm_(add_module("final_layer_norm", Norm(options.norm, hidden_dim_))),
      input_dim_(hidden_dim_),
      input_scale_(input_scale),
      pos_enc_(options.pos_enc) {
  require_positive(options.num_layers, "the number of layers");
  width_of(options.vocab_dim);
  if (const std::optional<Dim>& embed_dim = options.embed_dim) {
    if (!options.input_embedding) fail("{} is of no use without an input embedding", describe(*embed_dim));
    input_dim_ = Dim(width_of(*embed_dim), {.name = embed_dim->name()});
    input_embedding_proj_ =
        add_module("input_embedding_proj", Linear(input_dim_, hidden_dim_, {.with_bias = false}));
  }
  if (options.input_embedding) {
    input_embedding_ = add_module("input_embedding", Embedding(options.vocab_dim, input_dim_));
  }
  if (pos_enc_) require_even(input_dim_);
}

Tensor Transformer::input_of(const Tensor& source, const Dim& axis, const Tensor& offset) const {
  if (!input_embedding_) require_source(source, {model_dim_});
  Tensor x = input_embedding_ ? (*input_embedding_)(source) : renamed(source, model_dim_, input_dim_);
  batch_dims_of(x, axis, {input_dim_});
  x = x * input_scale_;
  if (pos_enc_) x = x + encoding_of(Ints::positions(axis) + Ints::of(offset), input_dim_);
  return input_embedding_proj_ ? (*input_embedding_proj_)(x) : x;
}

TransformerEncoder::TransformerEncoder(const TransformerOptions& options)
    : Transformer(options, options.input_embedding ? input_scale(options) : 1) {
  const AttentionOptions attention = attention_over(hidden_dim_, options.num_heads);
  layers_.reserve(options.num_layers);
  for (std::int64_t n = 0; n < options.num_layers; ++n) {
    const auto add = [&](const char* name, auto part) {
      return add_module(fmt::format("layers.{}.{}", n, name), std::move(part));
    };
    layers_.push_back({.self_att_layer_norm = add("self_att_layer_norm", Norm(options.norm, hidden_dim_)),
                       .self_att = add("self_att", SelfAttention(hidden_dim_, attention, options.positions)),
                       .ff_layer_norm = add("ff_layer_norm", Norm(options.norm, hidden_dim_)),
                       .ff = add("ff", FeedForward(hidden_dim_, options.ff))});
  }
}

Tensor TransformerEncoder::operator()(const Tensor& source, const Dim& spatial_dim) const {
  Tensor x = input_of(source, spatial_dim, Ints(0).tensor());
  for (const Layer& layer : layers_) {
    x = x + layer.self_att(layer.self_att_layer_norm(x), spatial_dim);
    x = x + layer.ff(layer.ff_layer_norm(x));
  }
  return renamed(final_layer_norm_(x), hidden_dim_, model_dim_);
}

TransformerDecoder::TransformerDecoder(const TransformerOptions& options, const DecoderOptions& decoder)
    : Transformer(options, decoder_input_scale(options)) {
  const AttentionOptions attention = attention_over(hidden_dim_, options.num_heads);
  layers_.reserve(options.num_layers);
  for (std::int64_t n = 0; n < options.num_layers; ++n) {
    const auto add = [&](const char* name, auto part) {
      return add_module(fmt::format("layers.{}.{}", n, name), std::move(part));
    };
    const auto cross_over = [&](const Dim& encoder_dim) {
      return Cross{.layer_norm = add("cross_att_layer_norm", Norm(options.norm, hidden_dim_)),
                   .att = add("cross_att", CrossAttention(encoder_dim, hidden_dim_, attention))};
    };
    layers_.push_back(
        {.self_att_layer_norm = add("self_att_layer_norm", Norm(options.norm, hidden_dim_)),
         .self_att = add("self_att", CausalSelfAttention(hidden_dim_, attention, options.positions)),
         .cross = decoder.encoder_dim.transform(cross_over),
         .ff_layer_norm = add("ff_layer_norm", Norm(options.norm, hidden_dim_)),
         .ff = add("ff", FeedForward(hidden_dim_, options.ff))});
  }

  const bool embeds_into_model = input_embedding_ && options.embed_dim.value_or(model_dim_) == model_dim_;
  if (!decoder.share_embedding.value_or(embeds_into_model)) {
    logits_ =
        add_module("logits", Linear(hidden_dim_, options.vocab_dim, {.with_bias = decoder.logits_with_bias}));
  } else if (input_embedding_ && embeds_into_model && !decoder.logits_with_bias) {
    logits_ = [embedding = *input_embedding_, hidden = hidden_dim_](const Tensor& x) {
      return embedding.logits(renamed(x, hidden, embedding.out_dim()));
    };
  } else {
    fail("shared logits need an embedding into {} and no bias", describe(model_dim_));
  }
}

TransformerDecoder::State TransformerDecoder::initial_state(const Dims& batch_dims) const {
  State state;
  state.reserve(layers_.size());
  for (const Layer& layer : layers_) state.push_back(layer.self_att.initial_state(batch_dims));
  return state;
}

TransformerDecoder::Encoded TransformerDecoder::transform_encoder(const Tensor& encoder,
                                                                  const Dim& axis) const {
  Encoded encoded;
  encoded.reserve(layers_.size());
  for (const Layer& layer : layers_) {
    if (!layer.cross) fail("a decoder without an encoder dim cannot attend over {}", describe(axis));
    encoded.push_back(layer.cross->att.transform_encoder(encoder, axis));
  }
  return encoded;
}

void TransformerDecoder::require_own(const CallOptions& options) const {
  if (options.state.size() != layers_.size()) fail("the state comes from another decoder");
  if (options.encoder.size() != (layers_.front().cross ? layers_.size() : 0)) {
    fail("a decoder takes its own transformed encoder if it has an encoder dim, and else none");
  }
}

TensorAndState<TransformerDecoder::State> TransformerDecoder::operator()(const Tensor& source,
                                                                         const CallOptions& options) const {
  require_own(options);
  const auto [sequence, time] = as_sequence(source, options.spatial_dim);
  Tensor x = input_of(sequence, time, options.state.front().axis.sizes());
  State state;
  state.reserve(layers_.size());
  for (std::size_t n = 0; n < layers_.size(); ++n) {
    const Layer& layer = layers_[n];
    auto [attended, frames] = layer.self_att(layer.self_att_layer_norm(x), time, options.state[n]);
    state.push_back(std::move(frames));
    x = x + attended;
    if (layer.cross) {
      const Tensor context = layer.cross->att(layer.cross->layer_norm(x), options.encoder[n]);
      require_axes(x, context.dims());
      x = x + context;
    }
    x = x + layer.ff(layer.ff_layer_norm(x));
  }
  x = options.output_only_last_frame ? take(x, time, Ints::of(time) - 1)
                                     : as_given(x, time, options.spatial_dim);
  return {logits_(final_layer_norm_(x)), std::move(state)};
}

}  // namespace dimtag
