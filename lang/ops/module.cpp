#include "lang/ops/family.hpp"

namespace dimfuzz::ops {
namespace {

void declare_class(Family& family, std::string_view name, Parameters positional, Parameters keywords = {},
                   Autocast autocast = Autocast::lowers) {
  keywords.push_back(optional("parameters", {parameters}));
  keywords.push_back({"seed", {natural}, Term{0}});
  family.op(name, std::move(positional), keywords, {Kind::module}).autocast = autocast;
}

/// Has no effect in evaluation mode, which is worth checking.
Parameter dropout(std::string_view name, double fallback = 0.1) { return {name, {fraction}, Term{fallback}}; }

Parameter or_none(Parameter parameter) {
  parameter.forms.push_back(none);
  return parameter;
}

void declare_layers(Family& family) {
  const Parameters in_and_out{{"in_dim", {dim}}, {"out_dim", {dim}}};
  declare_class(family, "Linear", in_and_out, {toggle("with_bias", true)});
  declare_class(family, "Embedding", in_and_out, {}, Autocast::keeps);
  declare_class(family, "LSTM", in_and_out, {toggle("with_bias", true)});

  const Parameter eps{"eps", {real}, Term{1e-6}};
  declare_class(family, "LayerNorm", {{"in_dim", {dim, dims}}}, {eps, toggle("with_bias", true)},
                Autocast::keeps);
  declare_class(family, "RMSNorm", {{"in_dim", {dim, dims}}}, {eps, toggle("with_bias", false)},
                Autocast::keeps);
  declare_class(family, "BatchNorm", {{"in_dim", {dim}}},
                {toggle("affine", true),
                 {"momentum", {fraction}, Term{0.1}},
                 {"eps", {real}, Term{1e-3}},
                 toggle("track_running_stats", true),
                 masking()},
                Autocast::keeps);
}

void declare_attentions(Family& family) {
  const Parameter proj_dim{"proj_dim", {dim, none}};
  const Parameters heads{{"key_dim_total", {dim}},
                         {"value_dim_total", {dim}},
                         {"num_heads", {positive, dim}},
                         toggle("with_bias", true)};
  const Parameters dropouts{dropout("att_dropout"), optional("att_dropout_broadcast", {flag})};
  for (const std::string_view name :
       {"SelfAttention", "CausalSelfAttention", "RotaryPosSelfAttention", "RotaryPosCausalSelfAttention"}) {
    declare_class(family, name, {{"in_dim", {dim}}, proj_dim}, heads + dropouts);
  }
  for (const std::string_view name : {"RelPosSelfAttention", "RelPosCausalSelfAttention"}) {
    declare_class(family, name, {{"in_dim", {dim}}, proj_dim},
                  heads + Parameters{toggle("with_linear_pos", true),
                                     toggle("with_pos_bias", true),
                                     toggle("learnable_pos_emb", false),
                                     {"learnable_pos_emb_clipping", {positive}, Term{16}},
                                     toggle("separate_pos_emb_per_head", true),
                                     dropout("pos_emb_dropout", 0.0),
                                     dropout("att_dropout")});
  }
  declare_class(family, "CrossAttention", {{"encoder_dim", {dim}}, {"query_in_dim", {dim}}, proj_dim},
                heads + dropouts);
}

void declare_models(Family& family) {
  const Parameter model_dim{"model_dim", {dim, positive}};
  const Parameter num_layers{"num_layers", {positive}};
  const Parameter ff = one_of("ff", {"FeedForward", "FeedForwardGated"}, Term{"FeedForward"});
  const Parameter ff_activation =
      one_of("ff_activation", {"relu", "gelu", "swish", "tanh", "relu_square"}, Term{});
  const std::string sinusoidal = "sinusoidal_positional_encoding";
  const auto pos_enc = [](Term fallback) {
    return one_of("pos_enc", {"sinusoidal_positional_encoding"}, std::move(fallback));
  };
  const Parameters transformer{or_none(pos_enc({sinusoidal})),
                               dropout("dropout"),
                               {"num_heads", {positive}, Term{8}},
                               dropout("att_dropout"),
                               one_of("norm", {"LayerNorm", "RMSNorm"}, Term{"LayerNorm"}),
                               optional("embed_dim", {dim})};
  const Parameter input_scale = optional("input_embedding_scale", {real});
  const Parameter input_dropout = optional("input_dropout", {fraction});
  const auto self_att = [](const char* fallback) {
    return one_of("self_att", {"SelfAttention", "RotaryPosSelfAttention", "RelPosSelfAttention"},
                  Term{fallback});
  };

  declare_class(family, "TransformerEncoder", {{"vocab_dim", {dim}}, model_dim},
                Parameters{num_layers, ff} + transformer +
                    Parameters{or_none(one_of("input_embedding", {"Embedding"}, Term{"Embedding"})),
                               input_scale, input_dropout, self_att("SelfAttention")});
  declare_class(family, "TransformerDecoder", {{"encoder_dim", {dim, none}}, {"vocab_dim", {dim}}, model_dim},
                Parameters{num_layers, ff, optional("ff_dim", {dim, positive}), ff_activation} + transformer +
                    Parameters{optional("share_embedding", {flag}), toggle("input_embedding", true),
                               input_scale, input_dropout, toggle("logits_with_bias", false),
                               one_of("self_att",
                                      {"CausalSelfAttention", "RotaryPosCausalSelfAttention",
                                       "RelPosCausalSelfAttention"},
                                      Term{"CausalSelfAttention"})});
  declare_class(family, "ConformerEncoder", {{"in_dim", {dim}}, {"out_dim", {dim, positive}}},
                {num_layers,
                 or_none(one_of("input_layer", {"ConformerConvSubsample"})),
                 input_scale,
                 pos_enc({}),
                 dropout("input_dropout"),
                 optional("ff_dim", {dim, positive}),
                 ff_activation,
                 dropout("dropout"),
                 {"conv_kernel_size", {positive}, Term{32}},
                 one_of("conv_norm", {"BatchNorm", "LayerNorm", "RMSNorm"}, Term{"BatchNorm"}),
                 {"num_heads", {positive}, Term{4}},
                 dropout("att_dropout"),
                 self_att("RelPosSelfAttention")});
}

std::vector<Kind> results_of_call(const Step& step, const Definitions& definitions) {
  const std::string name = definitions(step["module"].as<Name>().text).op;
  if (name == "ConformerEncoder") return with_dim();
  if (name.contains("Causal") || name == "LSTM" || name == "TransformerDecoder")
    return {Kind::tensor, Kind::state};
  return {Kind::tensor};
}

void declare_methods(Family& family) {
  const Parameter self{"module", {module}};
  family
      .op("call", {self, operand("source")},
          {optional("axis", {axis, single_step}), optional("spatial_dim", {axis, single_step}),
           optional("in_spatial_dim", {axis}), optional("state", {state}), optional("encoder", {state}),
           toggle("output_only_last_frame", false)})
      .results_of = results_of_call;
  family.op("initial_state", {self}, {{"batch_dims", {dims}}}, {Kind::state});
  family.op("transform_encoder", {self, operand("encoder", DTypes::floating)}, {{"axis", {axis}}},
            {Kind::state});
}

}  // namespace

void declare_module(Family family) {
  family.purpose = Purpose::module;
  constexpr double cost_of_a_layer = 10;
  family.cost = cost_of_a_layer;
  declare_layers(family);
  declare_attentions(family);
  family.cost = 10 * cost_of_a_layer;
  declare_models(family);
  family.cost = cost_of_a_layer;
  declare_methods(family);
}

}  // namespace dimfuzz::ops
