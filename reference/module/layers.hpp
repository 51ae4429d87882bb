// The parts that modules are made of. Each function makes a part's parameters, and returns what it computes.
#pragma once

#include "reference/module/weights.hpp"

namespace dimfuzz::reference {

/// Works on each frame alone.
using Layer = std::function<Tensor(const Tensor& x)>;
/// Works on whole sequences.
using SequenceLayer = std::function<Tensor(const Tensor& x, const Dim& time)>;

inline Number real(double value) { return Number::of_real(module_dtype, value); }

/// `x + factor * y`, over the dims of `x`.
Tensor plus(const Tensor& x, const Tensor& y, double factor = 1);
Tensor times(const Tensor& x, const Number& factor);
/// Leaves the `feature_dim` to the target.
Tensor without_feature_dim(const Tensor& x);
/// The activation of this name.
Tensor activate(std::string_view op, const Tensor& x);
/// As many elements of `axis` as `part` has, from `start` on.
Tensor section(const Tensor& x, const Dim& axis, std::int64_t start, const Dim& part);

struct Linear {
  /// Over `rows` and `out`. The rows are a dim of their own, since `in` may be `out`.
  Tensor weight;
  std::optional<Tensor> bias;
  Dim in;
  Dim rows;
  Dim out;

  Tensor operator()(const Tensor& x) const;
};
Linear linear(const Weights& weights, const Dim& in, const Dim& out, bool with_bias = true);

struct Embedding {
  Tensor weight;
  Dim vocab;
  Dim rows;
  Dim out;

  Tensor operator()(const Tensor& labels) const;
  /// From `out` to `vocab`, with the same weights.
  [[nodiscard]] Linear transposed() const;
};
Embedding embedding(const Weights& weights, const Dim& vocab, const Dim& out);

Layer layer_norm(const Weights& weights, const Dims& in, double eps = 1e-6, bool with_bias = true);
Layer rms_norm(const Weights& weights, const Dims& in, double eps = 1e-6, bool with_bias = false);

struct BatchNormOptions {
  bool affine = true;
  double eps = 1e-3;
  bool track_running_stats = true;
  bool use_mask = true;
};
Layer batch_norm(const Weights& weights, const Dim& in, const BatchNormOptions& options = {});

/// The norm class of this name, with its defaults.
Layer norm_named(std::string_view name, const Weights& weights, const Dim& in);

SequenceLayer lstm(const Weights& weights, const Dim& in, const Dim& out, bool with_bias);

}  // namespace dimfuzz::reference
