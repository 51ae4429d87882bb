#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

namespace {

void bind_layers(Entries& entries) {
  BIND_CLASS("Linear",
             dt::Linear(arg.dim("in_dim"), arg.dim("out_dim"), {.with_bias = arg.flag("with_bias")}));
  BIND_CLASS("Embedding", dt::Embedding(arg.dim("in_dim"), arg.dim("out_dim")));
  BIND_CLASS("LSTM", dt::LSTM(arg.dim("in_dim"), arg.dim("out_dim"), {.with_bias = arg.flag("with_bias")}));
  BIND_CLASS("LayerNorm", dt::LayerNorm(arg.dims("in_dim"),
                                        {.eps = arg.get<double>("eps"), .with_bias = arg.flag("with_bias")}));
  BIND_CLASS("RMSNorm", dt::RMSNorm(arg.dims("in_dim"),
                                    {.eps = arg.get<double>("eps"), .with_bias = arg.flag("with_bias")}));
  BIND_CLASS("BatchNorm",
             dt::BatchNorm(arg.dim("in_dim"), {.affine = arg.flag("affine"),
                                               .eps = arg.get<double>("eps"),
                                               .track_running_stats = arg.flag("track_running_stats"),
                                               .use_mask = arg.maybe<bool>("use_mask").value_or(true)}));
}

/// RETURNN has a class for each way to see positions, where dimtag has an argument.
void bind_attentions(Entries& entries) {
  PART(heads, dt::AttentionOptions,
       {.key_dim_total = arg.dim("key_dim_total"),
        .value_dim_total = arg.dim("value_dim_total"),
        .num_heads = arg.get<dt::DimOrInt>("num_heads"),
        .proj_dim = arg.maybe<dt::Dim>("proj_dim"),
        .with_bias = arg.flag("with_bias")});
  PART(relative_positions, dt::Positions,
       dt::RelativePositions{.with_linear_pos = arg.flag("with_linear_pos"),
                             .with_pos_bias = arg.flag("with_pos_bias"),
                             .learnable_pos_emb = arg.flag("learnable_pos_emb"),
                             .learnable_pos_emb_clipping = arg.get<Int>("learnable_pos_emb_clipping"),
                             .separate_pos_emb_per_head = arg.flag("separate_pos_emb_per_head")});
  BIND_CLASS("SelfAttention", dt::SelfAttention(arg.dim("in_dim"), heads(arg)));
  BIND_CLASS("RotaryPosSelfAttention",
             dt::SelfAttention(arg.dim("in_dim"), heads(arg), dt::RotaryPositions{}));
  BIND_CLASS("RelPosSelfAttention",
             dt::SelfAttention(arg.dim("in_dim"), heads(arg), relative_positions(arg)));
  BIND_CLASS("CausalSelfAttention", dt::CausalSelfAttention(arg.dim("in_dim"), heads(arg)));
  BIND_CLASS("RotaryPosCausalSelfAttention",
             dt::CausalSelfAttention(arg.dim("in_dim"), heads(arg), dt::RotaryPositions{}));
  BIND_CLASS("RelPosCausalSelfAttention",
             dt::CausalSelfAttention(arg.dim("in_dim"), heads(arg), relative_positions(arg)));
  BIND_CLASS("CrossAttention",
             dt::CrossAttention(arg.dim("encoder_dim"), arg.dim("query_in_dim"), heads(arg)));
}

void bind_models(Entries& entries) {
  PART(positions, dt::Positions,
       arg.choice<dt::Positions>("self_att", {{"SelfAttention", dt::NoPositions{}},
                                              {"CausalSelfAttention", dt::NoPositions{}},
                                              {"RotaryPosSelfAttention", dt::RotaryPositions{}},
                                              {"RotaryPosCausalSelfAttention", dt::RotaryPositions{}},
                                              {"RelPosSelfAttention", dt::RelativePositions{}},
                                              {"RelPosCausalSelfAttention", dt::RelativePositions{}}}));
  PART(is_gated, bool, arg.choice<bool>("ff", {{"FeedForward", false}, {"FeedForwardGated", true}}));
  PART(ff_activation, dt::Activation,
       arg.choice<dt::Activation>("ff_activation", {{"relu", dt::relu},
                                                    {"gelu", dt::gelu},
                                                    {"swish", dt::silu},
                                                    {"tanh", dt::tanh},
                                                    {"relu_square", dt::relu_square}}));
  BIND_CLASS(
      "TransformerEncoder",
      dt::TransformerEncoder({.vocab_dim = arg.dim("vocab_dim"),
                              .model_dim = arg.get<dt::DimOrInt>("model_dim"),
                              .num_layers = arg.get<Int>("num_layers"),
                              .num_heads = arg.get<Int>("num_heads"),
                              .ff = {.gated = is_gated(arg)},
                              .norm = arg.choice<dt::NormKind>("norm", {{"LayerNorm", dt::NormKind::layer},
                                                                        {"RMSNorm", dt::NormKind::rms}}),
                              .positions = positions(arg),
                              .input_embedding = arg.is_not_none("input_embedding"),
                              .embed_dim = arg.maybe<dt::Dim>("embed_dim"),
                              .input_embedding_scale = arg.maybe<double>("input_embedding_scale"),
                              .pos_enc = arg.is_not_none("pos_enc")}));
  BIND_CLASS(
      "TransformerDecoder",
      dt::TransformerDecoder({.vocab_dim = arg.dim("vocab_dim"),
                              .model_dim = arg.get<dt::DimOrInt>("model_dim"),
                              .num_layers = arg.get<Int>("num_layers"),
                              .num_heads = arg.get<Int>("num_heads"),
                              .ff = {.gated = is_gated(arg),
                                     .ff_dim = arg.maybe<dt::DimOrInt>("ff_dim"),
                                     .activation = ff_activation(arg)},
                              .norm = arg.choice<dt::NormKind>("norm", {{"LayerNorm", dt::NormKind::layer},
                                                                        {"RMSNorm", dt::NormKind::rms}}),
                              .positions = positions(arg),
                              .input_embedding = arg.flag("input_embedding"),
                              .embed_dim = arg.maybe<dt::Dim>("embed_dim"),
                              .input_embedding_scale = arg.maybe<double>("input_embedding_scale"),
                              .pos_enc = arg.is_not_none("pos_enc")},
                             {.encoder_dim = arg.maybe<dt::Dim>("encoder_dim"),
                              .share_embedding = arg.maybe<bool>("share_embedding"),
                              .logits_with_bias = arg.flag("logits_with_bias")}));

  PART(input_layer, std::vector<dt::SubsampleLayer>,
       arg.choice<std::vector<dt::SubsampleLayer>>(
           "input_layer", {{"ConformerConvSubsample", {{.channels = 2, .filter_size = 3, .stride = 2}}}}));
  PART(conv_norm, dt::NormKind,
       arg.choice<dt::NormKind>("conv_norm", {{"BatchNorm", dt::NormKind::batch},
                                              {"LayerNorm", dt::NormKind::layer},
                                              {"RMSNorm", dt::NormKind::rms}}));
  BIND_CLASS("ConformerEncoder",
             dt::ConformerEncoder(
                 {.in_dim = arg.dim("in_dim"),
                  .out_dim = arg.get<dt::DimOrInt>("out_dim"),
                  .num_layers = arg.get<Int>("num_layers"),
                  .num_heads = arg.get<Int>("num_heads"),
                  .input_layer = input_layer(arg),
                  .input_embedding_scale = arg.maybe<double>("input_embedding_scale"),
                  .pos_enc = arg.is_not_none("pos_enc"),
                  .ff = {.ff_dim = arg.maybe<dt::DimOrInt>("ff_dim"), .activation = ff_activation(arg)},
                  .conv_kernel_size = arg.get<Int>("conv_kernel_size"),
                  .conv_norm = conv_norm(arg),
                  .positions = positions(arg)}));
}

void bind_methods(Entries& entries) {
  BIND_METHOD("call", dt::Linear, arg.content<dt::Linear>("module")(arg.tensor("source")));
  BIND_METHOD("call", dt::Embedding, arg.content<dt::Embedding>("module")(arg.tensor("source")));
  BIND_METHOD("call", dt::LayerNorm, arg.content<dt::LayerNorm>("module")(arg.tensor("source")));
  BIND_METHOD("call", dt::RMSNorm, arg.content<dt::RMSNorm>("module")(arg.tensor("source")));
  BIND_METHOD("call", dt::BatchNorm, arg.content<dt::BatchNorm>("module")(arg.tensor("source")));
  BIND_METHOD("call", dt::LSTM,
              arg.content<dt::LSTM>("module")(arg.tensor("source"), arg.get<dt::SpatialDim>("spatial_dim"),
                                              arg.content<dt::LSTM::State>("state")));
  BIND_METHOD("call", dt::SelfAttention,
              arg.content<dt::SelfAttention>("module")(arg.tensor("source"), arg.dim("axis")));
  BIND_METHOD(
      "call", dt::CausalSelfAttention,
      arg.content<dt::CausalSelfAttention>("module")(arg.tensor("source"), arg.get<dt::SpatialDim>("axis"),
                                                     arg.maybe_content<dt::KeysAndValues>("state")));
  BIND_METHOD("call", dt::CrossAttention,
              arg.content<dt::CrossAttention>("module")(arg.tensor("source"),
                                                        arg.content<dt::KeysAndValues>("encoder")));
  BIND_METHOD("call", dt::TransformerEncoder,
              arg.content<dt::TransformerEncoder>("module")(arg.tensor("source"), arg.dim("spatial_dim")));
  BIND_METHOD("call", dt::TransformerDecoder,
              arg.content<dt::TransformerDecoder>("module")(
                  arg.tensor("source"),
                  {.spatial_dim = arg.get<dt::SpatialDim>("spatial_dim"),
                   .state = arg.content<dt::TransformerDecoder::State>("state"),
                   .encoder = arg.maybe_content<dt::TransformerDecoder::Encoded>("encoder").value_or(
                       dt::TransformerDecoder::Encoded{}),
                   .output_only_last_frame = arg.flag("output_only_last_frame")}));
  BIND_METHOD("call", dt::ConformerEncoder,
              arg.content<dt::ConformerEncoder>("module")(arg.tensor("source"), arg.dim("in_spatial_dim")));

  BIND_METHOD("initial_state", dt::LSTM,
              arg.content<dt::LSTM>("module").initial_state(arg.dims("batch_dims")));
  BIND_METHOD("initial_state", dt::CausalSelfAttention,
              arg.content<dt::CausalSelfAttention>("module").initial_state(arg.dims("batch_dims")));
  BIND_METHOD("initial_state", dt::TransformerDecoder,
              arg.content<dt::TransformerDecoder>("module").initial_state(arg.dims("batch_dims")));
  BIND_METHOD(
      "transform_encoder", dt::CrossAttention,
      arg.content<dt::CrossAttention>("module").transform_encoder(arg.tensor("encoder"), arg.dim("axis")));
  BIND_METHOD("transform_encoder", dt::TransformerDecoder,
              arg.content<dt::TransformerDecoder>("module").transform_encoder(arg.tensor("encoder"),
                                                                              arg.dim("axis")));
}

}  // namespace

void bind_module(Entries& entries) {
  bind_layers(entries);
  bind_attentions(entries);
  bind_models(entries);
  bind_methods(entries);
}

}  // namespace dimfuzz::impl
