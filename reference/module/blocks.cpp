#include "reference/module/blocks.hpp"

#include "reference/functions.hpp"
#include "reference/invoke.hpp"
#include "reference/module/sharpen.hpp"

namespace dimfuzz::reference {
namespace {

constexpr std::int64_t max_layers = 64;

/// Two thirds of the usual size, which keeps the number of parameters.
Dim gated_hidden(const Dim& model) {
  constexpr std::int64_t multiple = 256;
  return Dim((model.largest() * 8 / 3 + multiple - 1) / multiple * multiple);
}

}  // namespace

Layer residual(const Layer& norm, const Layer& layer, double factor) {
  const Layer block = [=](const Tensor& x) { return plus(x, layer(norm(x)), factor); };
  return [=](const Tensor& x) { return sharpened(block, x); };
}

SequenceLayer residual(const Layer& norm, const SequenceLayer& layer) {
  return [=](const Tensor& source, const Dim& time) {
    return sharpened([&](const Tensor& x) { return plus(x, layer(norm(x), time)); }, source);
  };
}

FeedForwardOptions as_given(const Call& call, FeedForwardOptions defaults) {
  if (call.has("ff_dim")) defaults.hidden = size_argument(call, "ff_dim");
  if (call.has("ff_activation")) defaults.activation = call.text("ff_activation");
  return defaults;
}

Layer feed_forward(const Weights& weights, const Dim& model, const FeedForwardOptions& options) {
  const bool is_gated = options.is_gated;
  const Dim hidden = options.hidden.value_or(is_gated ? gated_hidden(model) : Dim(4 * model.largest()));
  const Linear widen =
      linear(weights / "linear_ff", model, is_gated ? Dim(2 * hidden.largest()) : hidden, !is_gated);
  const Linear narrow = linear(weights / "linear_out", hidden, model, !is_gated);
  return [=](const Tensor& x) {
    const Tensor wide = widen(x);
    if (!is_gated) return narrow(activate(options.activation, wide));
    const Tensor gate = activate(options.activation, section(wide, widen.out, 0, hidden));
    return narrow(tensor_of("mul", {{"a", gate}, {"b", section(wide, widen.out, hidden.largest(), hidden)}}));
  };
}

SequenceLayer positional_encoding(const Call& call, const Dim& features) {
  if (!call.has("pos_enc")) return [](const Tensor& x, const Dim&) { return x; };
  require(features.largest() % 2 == 0, "positions cannot be encoded in {} features", features.largest());
  return [=, op = call.text("pos_enc")](const Tensor& x, const Dim& time) {
    return plus(x, tensor_of(op, {{"spatial_dim", time}, {"feat_dim", features}}));
  };
}

Number input_scale(const Call& call, const Dim& model, bool is_root_by_default) {
  if (!call.has("input_embedding_scale"))
    return is_root_by_default ? sqrt(Number::of_int(module_dtype, model.largest())) : real(1);
  const Number scale = call.number("input_embedding_scale", module_dtype);
  require(scale.is_finite(), "'input_embedding_scale' must be finite");
  return scale;
}

std::vector<Weights> weights_by_layer(const Call& call, const Weights& weights) {
  const std::int64_t count = call.integer("num_layers");
  require<TooLarge>(count <= max_layers, "the module is above the limit of {} layers", max_layers);
  std::vector<Weights> layers;
  layers.reserve(count);
  for (std::int64_t n = 0; n < count; ++n) layers.push_back(weights / "layers" / std::to_string(n));
  return layers;
}

}  // namespace dimfuzz::reference
