#include <ATen/ops/tensor.h>

#include <stdexcept>

#include "dimtag/activation.hpp"
#include "targets/impl/ops/module_calls.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

void flatten(const Term& values, at::IntArrayRef shape, std::vector<double>& elements, Args c) {
  if (shape.empty()) return elements.push_back(c.read<double>(values));
  const auto& items = values.as<Term::List>();
  if (std::ssize(items) != shape.front()) throw std::invalid_argument("a parameter's rows differ in length");
  for (const Term& item : items) flatten(item, shape.slice(1), elements, c);
}

at::Tensor array_of(const Term& values, Args c) {
  std::vector<std::int64_t> shape;
  for (const Term* first = &values; first->is<Term::List>(); first = &first->as<Term::List>().at(0)) {
    shape.push_back(std::ssize(first->as<Term::List>()));
  }
  std::vector<double> elements;
  flatten(values, shape, elements, c);
  return at::tensor(elements, at::kDouble).view(shape);
}

std::vector<NamedParameter> parameters(Args c) {
  const Term::List pairs = c.step()["parameters"].items();
  std::vector<NamedParameter> values;
  values.reserve(pairs.size());
  for (const Term& pair : pairs) {
    const auto& items = pair.as<Term::List>();
    values.emplace_back(items.at(0).as<std::string>(), array_of(items.at(1), c));
  }
  return values;
}

/// The binding of a class, from a function that constructs it.
Binding constructor(std::function<AnyModule(Args)> construct) {
  return [construct = std::move(construct)](Args c) {
    AnyModule made = construct(c);
    std::visit([&](Module& base) { base.set_parameters(parameters(c)); }, made);
    return std::vector<Value>{Handle{std::move(made)}};
  };
}

bool is_given(Args c, std::string_view parameter) { return !c.step()[parameter].is<None>(); }
std::int64_t count(Args c, std::string_view parameter) { return c.get<std::int64_t>(parameter); }

AttentionOptions attention(Args c) {
  return {.key_dim_total = c.dim("key_dim_total"),
          .value_dim_total = c.dim("value_dim_total"),
          .num_heads = c.get<DimOrInt>("num_heads"),
          .proj_dim = c.maybe<Dim>("proj_dim"),
          .with_bias = c.flag("with_bias")};
}

/// RETURNN has a class for each way to see positions.
Positions positions_of(std::string_view class_name) {
  if (class_name.starts_with("RelPos")) return RelativePositions{};
  return class_name.starts_with("RotaryPos") ? Positions(RotaryPositions{}) : NoPositions{};
}

template <class Attention>
AnyModule self_attention(Args c) {
  Positions positions = positions_of(c.step().op);
  if (auto* relative = std::get_if<RelativePositions>(&positions)) {
    *relative = {.with_linear_pos = c.flag("with_linear_pos"),
                 .with_pos_bias = c.flag("with_pos_bias"),
                 .learnable_pos_emb = c.flag("learnable_pos_emb"),
                 .learnable_pos_emb_clipping = count(c, "learnable_pos_emb_clipping"),
                 .separate_pos_emb_per_head = c.flag("separate_pos_emb_per_head")};
  }
  return Attention(c.dim("in_dim"), attention(c), positions);
}

NormKind norm(Args c, std::string_view parameter) {
  using enum NormKind;
  return c.choice<NormKind>(parameter, {{"LayerNorm", layer}, {"RMSNorm", rms}, {"BatchNorm", batch}});
}

Activation activation(Args c) {
  if (!is_given(c, "ff_activation")) return {};
  return c.choice<Tensor (*)(const Tensor&)>("ff_activation", {{"relu", relu},
                                                               {"gelu", gelu},
                                                               {"swish", silu},
                                                               {"tanh", dimtag::tanh},
                                                               {"relu_square", relu_square}});
}

TransformerOptions transformer(Args c, bool input_embedding) {
  return {.vocab_dim = c.dim("vocab_dim"),
          .model_dim = c.get<DimOrInt>("model_dim"),
          .num_layers = count(c, "num_layers"),
          .num_heads = count(c, "num_heads"),
          .ff = {.gated = c.get<std::string>("ff") == "FeedForwardGated"},
          .norm = norm(c, "norm"),
          .positions = positions_of(c.get<std::string>("self_att")),
          .input_embedding = input_embedding,
          .embed_dim = c.maybe<Dim>("embed_dim"),
          .input_embedding_scale = c.maybe<double>("input_embedding_scale"),
          .pos_enc = is_given(c, "pos_enc")};
}

TransformerDecoder decoder(Args c) {
  TransformerOptions options = transformer(c, c.flag("input_embedding"));
  options.ff.ff_dim = c.maybe<DimOrInt>("ff_dim");
  options.ff.activation = activation(c);
  return TransformerDecoder(options, {.encoder_dim = c.maybe<Dim>("encoder_dim"),
                                      .share_embedding = c.maybe<bool>("share_embedding"),
                                      .logits_with_bias = c.flag("logits_with_bias")});
}

ConformerEncoder conformer(Args c) {
  std::vector<SubsampleLayer> input_layer;
  if (is_given(c, "input_layer")) input_layer.push_back({.channels = 2, .filter_size = 3, .stride = 2});
  return ConformerEncoder({.in_dim = c.dim("in_dim"),
                           .out_dim = c.get<DimOrInt>("out_dim"),
                           .num_layers = count(c, "num_layers"),
                           .num_heads = count(c, "num_heads"),
                           .input_layer = input_layer,
                           .input_embedding_scale = c.maybe<double>("input_embedding_scale"),
                           .pos_enc = is_given(c, "pos_enc"),
                           .ff = {.ff_dim = c.maybe<DimOrInt>("ff_dim"), .activation = activation(c)},
                           .conv_kernel_size = count(c, "conv_kernel_size"),
                           .conv_norm = norm(c, "conv_norm"),
                           .positions = positions_of(c.get<std::string>("self_att"))});
}

}  // namespace

void bind_module(Bindings& ops) {
  ops["Linear"] = constructor(
      [](Args c) { return Linear(c.dim("in_dim"), c.dim("out_dim"), {.with_bias = c.flag("with_bias")}); });
  ops["Embedding"] = constructor([](Args c) { return Embedding(c.dim("in_dim"), c.dim("out_dim")); });
  ops["LSTM"] = constructor(
      [](Args c) { return LSTM(c.dim("in_dim"), c.dim("out_dim"), {.with_bias = c.flag("with_bias")}); });

  ops["LayerNorm"] = constructor([](Args c) {
    return LayerNorm(c.dims("in_dim"), {.eps = c.get<double>("eps"), .with_bias = c.flag("with_bias")});
  });
  ops["RMSNorm"] = constructor([](Args c) {
    return RMSNorm(c.dims("in_dim"), {.eps = c.get<double>("eps"), .with_bias = c.flag("with_bias")});
  });
  ops["BatchNorm"] = constructor([](Args c) {
    return BatchNorm(c.dim("in_dim"), {.affine = c.flag("affine"),
                                       .eps = c.get<double>("eps"),
                                       .track_running_stats = c.flag("track_running_stats"),
                                       .use_mask = c.maybe<bool>("use_mask").value_or(true)});
  });

  for (const char* name : {"SelfAttention", "RotaryPosSelfAttention", "RelPosSelfAttention"}) {
    ops[name] = constructor(self_attention<SelfAttention>);
  }
  for (const char* name :
       {"CausalSelfAttention", "RotaryPosCausalSelfAttention", "RelPosCausalSelfAttention"}) {
    ops[name] = constructor(self_attention<CausalSelfAttention>);
  }
  ops["CrossAttention"] = constructor(
      [](Args c) { return CrossAttention(c.dim("encoder_dim"), c.dim("query_in_dim"), attention(c)); });

  ops["TransformerEncoder"] =
      constructor([](Args c) { return TransformerEncoder(transformer(c, is_given(c, "input_embedding"))); });
  ops["TransformerDecoder"] = constructor(decoder);
  ops["ConformerEncoder"] = constructor(conformer);
  bind_module_calls(ops);
}

}  // namespace dimfuzz::impl
