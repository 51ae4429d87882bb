// Modules that normalise. Their parameters are over the dims that they are made with.
#pragma once

#include <functional>
#include <optional>

#include "dimtag/module/base.hpp"
#include "dimtag/statistics.hpp"

namespace dimtag {

struct RMSNormOptions {
  double eps = 1e-6;
  bool with_bias = false;
};

/// x / sqrt(mean(x^2) + eps) * scale + bias, with the mean over `in_dims`.
class RMSNorm : public Module {
 public:
  explicit RMSNorm(const Dims& in_dims, const RMSNormOptions& options = {});

  Tensor operator()(const Tensor& source) const;

  [[nodiscard]] const Dims& in_dims() const { return scale_.dims(); }

 private:
  double eps_;
  Tensor scale_;
  std::optional<Tensor> bias_;
};

struct LayerNormOptions {
  double eps = 1e-6;
  bool with_bias = true;
};

/// (x - mean) / sqrt(variance + eps) * scale + bias, with the statistics over `in_dims`.
class LayerNorm : public Module {
 public:
  explicit LayerNorm(const Dims& in_dims, const LayerNormOptions& options = {});

  Tensor operator()(const Tensor& source) const;

 private:
  /// Does all but the centring.
  RMSNorm rms_norm_;
};

struct BatchNormOptions {
  /// Whether there are `gamma` and `beta`.
  bool affine = true;
  double eps = 1e-3;
  /// Whether to use `running_mean` and `running_variance`, or else the source's own statistics over all
  /// its other dims.
  bool track_running_stats = true;
  /// Turning this off takes the padding into the source's statistics.
  bool use_mask = true;
};

/// (x - mean) / sqrt(variance + eps) * gamma + beta, for each feature of `in_dim`.
class BatchNorm : public Module {
 public:
  explicit BatchNorm(Dim in_dim, const BatchNormOptions& options = {});

  Tensor operator()(const Tensor& source) const;

 private:
  struct Affine {
    Tensor gamma;
    Tensor beta;
  };

  [[nodiscard]] Moments statistics_of(const Tensor& source) const;

  Dim in_dim_;
  BatchNormOptions options_;
  std::optional<Moments> running_;
  std::optional<Affine> affine_;
};

enum class NormKind { layer, rms, batch };

/// One of the above with its defaults, for models that offer the choice.
class Norm : public Module {
 public:
  Norm(NormKind kind, const Dim& in_dim);

  Tensor operator()(const Tensor& source) const { return apply_(source); }

 private:
  std::function<Tensor(const Tensor&)> apply_;
};

}  // namespace dimtag
