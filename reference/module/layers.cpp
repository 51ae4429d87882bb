#include "reference/module/layers.hpp"

#include <fmt/ranges.h>

#include "reference/functions.hpp"
#include "reference/invoke.hpp"
#include "reference/line.hpp"
#include "reference/ops/attention.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

/// What a norm ends with.
Layer scale_and_shift(const Tensor& scale, const std::optional<Tensor>& bias) {
  return [=](const Tensor& x) {
    return tabulate(x.type(), [&](const Point& at) {
      return bias ? x[at] * scale[at] + (*bias)[at] : x[at] * scale[at];
    });
  };
}

std::optional<Tensor> bias_if(bool with_bias, const Weights& weights, const Dims& dims) {
  return with_bias ? std::optional(weights.plain("bias", dims)) : std::nullopt;
}

Layer scale_and_bias(const Weights& weights, const Dims& in, bool with_bias) {
  const Tensor scale = weights.positive("scale", in);
  return scale_and_shift(scale, bias_if(with_bias, weights, in));
}

/// Fused kernels fold the mean into a shift, so their rounding follows `x` and `mean` and not the difference.
Tensor standardized(const Tensor& x, const Tensor& mean, const Tensor& variance, double eps) {
  return tabulate(x.type(), [&](const Point& at) {
    const Number difference = x[at] * real(1) - mean[at] * real(1);
    return difference / sqrt(variance[at] + real(eps));
  });
}

/// The weight has its output dim first.
Linear transposed_linear(const Weights& weights, std::string_view name, const Dim& in, const Dim& out) {
  const Dim rows(in.largest());
  return {weights.mixing(name, {out, rows}, in.largest()), std::nullopt, in, rows, out};
}

}  // namespace

Tensor plus(const Tensor& x, const Tensor& y, double factor) {
  return tabulate(x.type(),
                  [&](const Point& at) { return x[at] + (factor == 1 ? y[at] : y[at] * real(factor)); });
}

Tensor times(const Tensor& x, const Number& factor) {
  return tabulate(x.type(), [&](const Point& at) { return x[at] * factor; });
}

Tensor without_feature_dim(const Tensor& x) {
  return tabulate({x.dims(), x.dtype()}, [&](const Point& at) { return x[at]; });
}

Tensor activate(std::string_view op, const Tensor& x) {
  return tensor_of(op, {{schema_of(op).parameters.front().name, x}});
}

Tensor section(const Tensor& x, const Dim& axis, std::int64_t start, const Dim& part) {
  return tabulate(x.type().without({axis}).with({part}),
                  [&](const Point& at) { return x[at.with(axis, start + at[part])]; });
}

Tensor Linear::operator()(const Tensor& x) const {
  Type type = x.type().without({in}).with({out});
  type.feature_dim = out;
  require_affordable(volume(type.dims) * in.largest());
  return tabulate(type, [&](const Point& at) {
    RunningSum sum = sum_of_products(Line(x, in, at), Line(weight, rows, at), in.largest(), module_dtype);
    if (bias) sum += (*bias)[at];  // a library may start the sum with it
    return sum.total();
  });
}

Linear linear(const Weights& weights, const Dim& in, const Dim& out, bool with_bias) {
  const Dim rows(in.largest());
  return {weights.mixing("weight", {rows, out}, in.largest()), bias_if(with_bias, weights, {out}), in, rows,
          out};
}

Tensor Embedding::operator()(const Tensor& labels) const {
  const Type type = Type{labels.dims(), module_dtype, std::nullopt, out}.with({out});
  return tabulate(type, [&](const Point& at) {
    const Number label = labels[at];
    require(label.specified(), "labels must be specified");
    require<OutOfRange>(label.integer() >= 0 && label.integer() < vocab.largest(),
                        "label {} is outside dim {}", label.integer(), vocab);
    return weight[at.with(rows, label.integer())];
  });
}

Linear Embedding::transposed() const {
  const Dim features(out.largest());
  const Tensor turned = tabulate({{features, vocab}, module_dtype}, [&](const Point& at) {
    return weight[at.with(rows, at[vocab]).with(out, at[features])];
  });
  return {turned, std::nullopt, out, features, vocab};
}

Embedding embedding(const Weights& weights, const Dim& vocab, const Dim& out) {
  const Dim rows(vocab.largest());
  return {weights.plain("weight", {rows, out}), vocab, rows, out};
}

Layer layer_norm(const Weights& weights, const Dims& in, double eps, bool with_bias) {
  return [=, finish = scale_and_bias(weights, in, with_bias)](const Tensor& x) {
    return finish(tensor_of("normalize", {{"a", x}, {"axis", in}, {"epsilon", eps}}));
  };
}

Layer rms_norm(const Weights& weights, const Dims& in, double eps, bool with_bias) {
  return [=, finish = scale_and_bias(weights, in, with_bias)](const Tensor& x) {
    const Tensor power = tensor_of("reduce_mean", {{"source", activate("square", x)}, {"axis", in}});
    return finish(tabulate(x.type(), [&](const Point& at) { return x[at] / sqrt(power[at] + real(eps)); }));
  };
}

Layer batch_norm(const Weights& weights, const Dim& in, const BatchNormOptions& options) {
  Results running;
  if (options.track_running_stats)
    running = {weights.plain("running_mean", {in}), weights.positive("running_variance", {in})};
  Layer finish = std::identity();
  if (options.affine) {
    const Tensor gamma = weights.positive("gamma", {in});
    finish = scale_and_shift(gamma, weights.plain("beta", {in}));
  }
  const auto statistics = [=](const Tensor& x) {
    if (!running.empty()) return running;
    require(has_all_rows(x.dims()), "the source lacks a dim that one of {} depends on", x.dims());
    return reference::invoke("moments",
                             {{"x", x}, {"axis", x.dims() - Dims{in}}, {"use_mask", options.use_mask}});
  };
  return [=](const Tensor& x) {
    const Results moments = statistics(x);
    return finish(standardized(x, std::get<Tensor>(moments[0]), std::get<Tensor>(moments[1]), options.eps));
  };
}

Layer norm_named(std::string_view name, const Weights& weights, const Dim& in) {
  if (name == "BatchNorm") return batch_norm(weights, in);
  return name == "RMSNorm" ? rms_norm(weights, {in}) : layer_norm(weights, {in});
}

SequenceLayer lstm(const Weights& weights, const Dim& in, const Dim& out, bool with_bias) {
  const std::int64_t width = out.largest();
  const Dim gates(4 * width);
  Linear forward = transposed_linear(weights, "ff_weight", in, gates);
  const Linear recurrent = transposed_linear(weights, "rec_weight", out, gates);
  forward.bias = bias_if(with_bias, weights, {gates});
  return [=](const Tensor& x, const Dim& time) {
    const Tensor inputs = forward(x);
    const Type frame = Type{x.dims() - Dims{in, time}, module_dtype, std::nullopt, out}.with({out});
    Tensor cell = tabulate(frame, [](const Point&) { return real(0); });
    std::vector<Tensor> hidden{cell};
    for (std::int64_t t = 0; t < time.largest(); ++t) {
      const Tensor feedback = recurrent(hidden.back());
      const auto gate = [&](std::int64_t quarter, const Point& at) {
        const Point there = at.with(gates, quarter * width + at[out]).with(time, t);
        return inputs[there] + feedback[there];
      };
      cell = tabulate(frame, [&](const Point& at) {
        return sigmoid(gate(1, at)) * cell[at] + sigmoid(gate(0, at)) * tanh(gate(2, at));
      });
      hidden.push_back(
          tabulate(frame, [&](const Point& at) { return sigmoid(gate(3, at)) * tanh(cell[at]); }));
    }
    return tabulate(frame.with({time}), [&](const Point& at) { return hidden[at[time] + 1][at]; });
  };
}

}  // namespace dimfuzz::reference
