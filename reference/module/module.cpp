// The classes' constructors. docs/manual/ops/module.md has their formulas.
#include "reference/module/module.hpp"

namespace dimfuzz::reference {
namespace {

using Constructor = Module (*)(const Call&, const Weights&);

auto frame_by_frame(const Layer& layer) {
  return [=](const Tensor& source, Context&) { return Results{layer(source)}; };
}

auto with_history(const SequenceLayer& layer) {
  return [=](const Tensor& source, Context& context) { return Results{context.history.run(layer, source)}; };
}

double eps_of(const Call& call) {
  const double eps = call.number("eps", DType::float64).real();
  require(eps >= 0 && std::isfinite(eps), "'eps' must be finite and not negative");
  return eps;
}

Module linear_module(const Call& call, const Weights& weights) {
  const Dim& in = call.dim("in_dim");
  return {.features = {in},
          .forward = frame_by_frame(linear(weights, in, call.dim("out_dim"), call.flag("with_bias")))};
}

Module embedding_module(const Call& call, const Weights& weights) {
  const Dim& in = call.dim("in_dim");
  return {.labels = in, .forward = frame_by_frame(embedding(weights, in, call.dim("out_dim")))};
}

template <auto make_norm>
Module norm_module(const Call& call, const Weights& weights) {
  const Dims in = call.dims("in_dim");
  require(!in.empty(), "'in_dim' is empty");
  return {.features = in,
          .forward = frame_by_frame(make_norm(weights, in, eps_of(call), call.flag("with_bias")))};
}

Module batch_norm_module(const Call& call, const Weights& weights) {
  const Dim& in = call.dim("in_dim");
  const BatchNormOptions options{call.flag("affine"), eps_of(call), call.flag("track_running_stats"),
                                 call.flag("use_mask", /*if_none=*/true)};
  return {.features = {in}, .forward = frame_by_frame(batch_norm(weights, in, options))};
}

Module lstm_module(const Call& call, const Weights& weights) {
  const Dim& in = call.dim("in_dim");
  return {.features = {in},
          .time_parameter = "spatial_dim",
          .state = Module::State::required,
          .forward = with_history(lstm(weights, in, call.dim("out_dim"), call.flag("with_bias")))};
}

HeadOptions head_options(const Call& call) {
  return {call.optional_dim("proj_dim"), call.dim("key_dim_total"), call.dim("value_dim_total"),
          size_argument(call, "num_heads").largest(), call.flag("with_bias")};
}

RelativeOptions relative_options(const Call& call) {
  RelativeOptions options{.with_linear_pos = call.flag("with_linear_pos"),
                          .with_pos_bias = call.flag("with_pos_bias"),
                          .per_head = call.flag("separate_pos_emb_per_head")};
  if (call.flag("learnable_pos_emb"))
    options.learned = size_argument(call, "learnable_pos_emb_clipping").largest();
  return options;
}

Module self_attention_module(const Call& call, const Weights& weights) {
  const std::string& name = call.step().op;
  const Dim& in = call.dim("in_dim");
  const SequenceLayer layer =
      self_attention(name, weights, in, head_options(call),
                     name.starts_with("RelPos") ? relative_options(call) : RelativeOptions{});
  if (name.contains("Causal")) {
    return {.features = {in},
            .time_parameter = "axis",
            .state = Module::State::optional,
            .forward = with_history(layer)};
  }
  return {.features = {in}, .time_parameter = "axis", .forward = [=](const Tensor& source, Context& context) {
            return Results{layer(source, context.time)};
          }};
}

Module cross_attention_module(const Call& call, const Weights& weights) {
  const Dim& in = call.dim("query_in_dim");
  const Dim& encoder_dim = call.dim("encoder_dim");
  const CrossAttention layer = cross_attention(weights, encoder_dim, in, head_options(call));
  return {
      .features = {in}, .encoder_dim = encoder_dim, .forward = [=](const Tensor& source, Context& context) {
        return Results{layer(source, *context.encoder)};
      }};
}

Dims dims_among_arguments(const Call& call) {
  Dims dims;
  for (const std::string& name : call.step().inputs()) {
    const Dim& dim = dims.emplace_back(call.dim(named(name)));
    require(dim.is_static() && dim.largest() > 0, "dim {} must be static and above 0", dim);
  }
  return dims;
}

Results construct(Constructor constructor, const Call& call) {
  Dims own_dims = dims_among_arguments(call);
  const Weights weights(call);
  Module module = constructor(call, weights);
  module.own_dims = std::move(own_dims);
  weights.require_all_used();
  return {Handle{.kind = Kind::module,
                 .content = std::make_shared<const Module>(std::move(module)),
                 .parameters = [=] { return weights.term(); }}};
}

}  // namespace

Dim size_argument(const Call& call, std::string_view parameter) {
  const Dim dim = call.amount(call[parameter]);
  volume({dim});  // refuses what would overflow
  return dim;
}

void define_module(Meanings& ops) {
  for (const auto& [name, constructor] : std::initializer_list<std::pair<std::string_view, Constructor>>{
           {"Linear", linear_module},
           {"Embedding", embedding_module},
           {"LayerNorm", norm_module<layer_norm>},
           {"RMSNorm", norm_module<rms_norm>},
           {"BatchNorm", batch_norm_module},
           {"LSTM", lstm_module},
           {"SelfAttention", self_attention_module},
           {"CausalSelfAttention", self_attention_module},
           {"RotaryPosSelfAttention", self_attention_module},
           {"RotaryPosCausalSelfAttention", self_attention_module},
           {"RelPosSelfAttention", self_attention_module},
           {"RelPosCausalSelfAttention", self_attention_module},
           {"CrossAttention", cross_attention_module},
           {"TransformerEncoder", transformer_encoder},
           {"TransformerDecoder", transformer_decoder},
           {"ConformerEncoder", conformer_encoder},
       }) {
    ops[name] = [=](const Call& call) { return construct(constructor, call); };
  }
  define_methods(ops);
}

}  // namespace dimfuzz::reference
