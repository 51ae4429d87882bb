#include "reference/invoke.hpp"
#include "reference/module/blocks.hpp"
#include "reference/module/sharpen.hpp"

namespace dimfuzz::reference {
namespace {

struct Frames {
  Tensor values;
  Dim time;
};

struct InputLayer {
  Dim out;
  std::function<Frames(const Frames&)> apply = std::identity();
};

/// One convolution over time and features, which halves both.
InputLayer subsampling(const Weights& weights, const Dim& in) {
  const Dim channel(1);
  const Dim channels(2);
  const Dims taps{Dim(3), Dim(3)};
  const Tensor filter = weights.mixing("filter", Dims{channels, channel} | taps, volume(taps));
  const Tensor bias = weights.plain("bias", {channels});
  const Dim out((in.largest() + 1) / 2 * channels.largest());
  const auto apply = [=](const Frames& frames) {
    const Tensor& x = frames.values;
    const Tensor image = tabulate(x.type().with({channel}), [&](const Point& at) { return x[at]; });
    const Results results = reference::invoke("conv", {{"source", image},
                                                       {"in_dim", channel},
                                                       {"out_dim", channels},
                                                       {"in_spatial_dims", Dims{frames.time, in}},
                                                       {"filter", filter},
                                                       {"filter_size", taps},
                                                       {"padding", std::string("same")},
                                                       {"strides", std::int64_t{2}},
                                                       {"bias", bias}});
    const Tensor y = activate("relu", std::get<Tensor>(results[0]));
    const Dim& places = std::get<Dim>(results[2]);
    const Tensor merged = tabulate(y.type().without({places, channels}).with({out}), [&](const Point& at) {
      return y[at.with(places, at[out] / channels.largest()).with(channels, at[out] % channels.largest())];
    });
    return Frames{merged, std::get<Dim>(results[1])};
  };
  return {out, apply};
}

SequenceLayer depthwise_conv(const Weights& weights, const Dim& in, const Dim& out, const Dim& taps) {
  const Dim group = in.largest() == 1 ? in : Dim(1);
  const Tensor filter = weights.mixing("filter", {out, group, taps}, taps.largest());
  const Tensor bias = weights.plain("bias", {out});
  return [=](const Tensor& x, const Dim& time) {
    return tensor_of("conv", {{"source", x},
                              {"in_dim", in},
                              {"out_dim", out},
                              {"in_spatial_dims", Dims{time}},
                              {"filter", filter},
                              {"filter_size", Dims{taps}},
                              {"padding", std::string("same")},
                              {"groups", in.largest()},
                              {"bias", bias}});
  };
}

SequenceLayer conv_block(const Call& call, const Weights& weights, const Dim& model) {
  const Dim gated(model.largest());
  const Linear widen = linear(weights / "positionwise_conv1", model, Dim(2 * model.largest()));
  const SequenceLayer conv =
      depthwise_conv(weights / "depthwise_conv", gated, model, size_argument(call, "conv_kernel_size"));
  const Layer norm = norm_named(call.text("conv_norm"), weights / "norm", model);
  const Linear mix = linear(weights / "positionwise_conv2", model, model);
  return [=](const Tensor& x, const Dim& time) {
    const Tensor glu = tensor_of("gating", {{"x", widen(x)}, {"axis", widen.out}, {"out_dim", gated}});
    return mix(activate("swish", norm(conv(glu, time))));
  };
}

SequenceLayer conformer_layer(const Call& call, const Weights& weights, const Dim& model) {
  const auto norm = [&](const std::string& part) {
    return layer_norm(weights / (part + "_layer_norm"), {model});
  };
  const auto half_step = [&](const std::string& part) {
    const Layer ff = feed_forward(weights / part, model, as_given(call, {.activation = "swish"}));
    return residual(norm(part), ff, 0.5);
  };
  const Layer ffn1 = half_step("ffn1");
  const SequenceLayer attention = self_attention(call.text("self_att"), weights / "self_att", model,
                                                 HeadOptions::over(model, call.integer("num_heads")));
  const SequenceLayer self_att = residual(norm("self_att"), attention);
  const SequenceLayer convolution = conv_block(call, weights / "conv_block", model);
  const SequenceLayer conv = residual(norm("conv"), convolution);
  const Layer ffn2 = half_step("ffn2");
  const Layer final_norm = norm("final");
  return [=](const Tensor& x, const Dim& time) {
    return sharpened(final_norm, ffn2(conv(self_att(ffn1(x), time), time)));
  };
}

}  // namespace

Module conformer_encoder(const Call& call, const Weights& weights) {
  const Dim& in = call.dim("in_dim");
  const Dim model = size_argument(call, "out_dim");
  const InputLayer input =
      call.has("input_layer") ? subsampling(weights / "input_layer.conv_layers.0", in) : InputLayer{in};
  Layer project = std::identity();
  if (input.out != model)
    project = linear(weights / "input_projection", input.out, model, /*with_bias=*/false);
  const Number scale = input_scale(call, model, call.has("pos_enc"));
  std::vector<SequenceLayer> layers{positional_encoding(call, model)};
  for (const Weights& layer : weights_by_layer(call, weights))
    layers.push_back(conformer_layer(call, layer, model));

  const auto forward = [=](const Tensor& source, Context& context) {
    auto [x, time] = input.apply({source, context.time});
    x = times(project(x), scale);
    for (const SequenceLayer& layer : layers) x = layer(x, time);
    return Results{without_feature_dim(x), time};
  };
  return {.features = {in}, .time_parameter = "in_spatial_dim", .forward = forward};
}

}  // namespace dimfuzz::reference
